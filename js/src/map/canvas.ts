/** One map's canvas: it paints, pans and zooms, outside the component tree for speed. */

import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { Constants, Edges, Theme } from "../link/types";
import type { ShadedPane } from "../state/scene";
import { colour } from "../state/theme";
import { type Camera, MOST_ZOOM } from "./camera";
import { DotPainter } from "./dots";
import {
  type Bounds,
  boundsOf,
  fit,
  type Point,
  type Projection,
  pixelOf,
  rowNear,
} from "./geometry";
import { drawEdges, drawOutline, drawRing, RING_RADIUS } from "./marks";
import { Glide, motionAllowed, Wave } from "./motion";

export interface Picture {
  positions: Uint16Array;
  layout: string;
  pane: ShadedPane;
  shades: Uint16Array;
  emphasis: Uint8Array | null;
  edges: Edges | null;
  alertEdges: boolean;
  query: number | null;
  selected: number | null;
  /** Answers take the layer's colour, where that isn't a class. */
  shadedAnswers: boolean;
  lasso: boolean;
  waveMilliseconds: number;
  constants: Constants;
  theme: Theme;
}

const PAPER: Record<Theme, [number, number, number]> = {
  light: [255, 255, 255],
  dark: [22, 22, 26],
};
const INK = { light: "#17171c", dark: "#f4f4f7" };
const ALERT = { light: "#d81b3c", dark: "#ff4d6a" };
const PICK_PIXELS = 12;

export class MapCanvas {
  projection: Projection = { scale: 1, left: 0, bottom: 0 };
  outline: Point[] = [];
  private picture: Picture | null = null;
  private bounds: Bounds = { width: 1, height: 1 };
  private drawn: Uint16Array = new Uint16Array();
  private glide: Glide | null = null;
  private wave: Wave | null = null;
  private request = 0;
  private readonly dots = new DotPainter();
  private readonly resizing = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width && contentRect.height) this.invalidate();
  });

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly camera: Camera,
    private readonly painted: (wave: Wave | null) => void,
  ) {
    this.resizing.observe(canvas);
    camera.listeners.add(this.invalidate);
    const gestures = zoom<HTMLCanvasElement, unknown>()
      .scaleExtent([1, MOST_ZOOM])
      .clickDistance(4)
      .filter((event: MouseEvent) => this.takes(event))
      .on("zoom", ({ transform: { k, x, y } }: D3ZoomEvent<HTMLCanvasElement, unknown>) =>
        camera.moveTo(k, x / canvas.clientWidth, y / canvas.clientHeight),
      );
    select(canvas).call(gestures).on("dblclick.zoom", null);
  }

  close(): void {
    this.resizing.disconnect();
    this.camera.listeners.delete(this.invalidate);
    cancelAnimationFrame(this.request);
  }

  show(picture: Picture): void {
    const before = this.picture;
    this.picture = picture;
    if (picture.positions !== before?.positions) {
      this.bounds = boundsOf(picture.positions);
      const moves = before && before.layout !== picture.layout && motionAllowed();
      this.glide = moves ? new Glide(before.positions, picture.positions) : null;
    }
    if (before && picture.shades !== before.shades) {
      const { patch, shades } = picture.pane;
      const follows = picture.shades === shades && before.shades === before.pane.shades;
      const fresh = follows && picture.waveMilliseconds > 0 && motionAllowed();
      this.wave =
        fresh && patch?.spread
          ? new Wave(before.shades, patch, patch.spread, picture.waveMilliseconds)
          : null;
    }
    const names = Object.keys(picture) as (keyof Picture)[];
    if (names.some((name) => picture[name] !== before?.[name])) this.invalidate();
  }

  locate = (row: number): Point => pixelOf(this.drawn, row, this.projection);

  /** Where the asked point's ring is: at the nearest edge, if zooming has left the point outside. */
  ring(): { at: Point; outside: boolean } | null {
    if (this.picture?.query == null) return null;
    const [x, y] = this.locate(this.picture.query);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const outside = x < 0 || y < 0 || x > width || y > height;
    const held = (value: number, size: number) =>
      Math.min(Math.max(value, RING_RADIUS + 2), size - RING_RADIUS - 2);
    return { at: outside ? [held(x, width), held(y, height)] : [x, y], outside };
  }

  /** The asked row wins anywhere inside its ring. */
  rowAt(point: Point): number | null {
    const ring = this.ring();
    const hit = ring && Math.hypot(ring.at[0] - point[0], ring.at[1] - point[1]) <= RING_RADIUS + 3;
    if (hit) return this.picture?.query ?? null;
    return rowNear(this.drawn, this.projection, point, PICK_PIXELS);
  }

  /** Pan to a row, if it is out of sight. */
  reveal(row: number): void {
    const [x, y] = this.locate(row);
    const [across, down] = [x / this.canvas.clientWidth, y / this.canvas.clientHeight];
    if (Math.min(across, down) >= 0 && Math.max(across, down) <= 1) return;
    const { camera } = this;
    camera.moveTo(camera.k, camera.x + 0.5 - across, camera.y + 0.5 - down);
  }

  invalidate = (): void => {
    this.request ||= requestAnimationFrame(() => this.paint());
  };

  /** The wheel scrolls the notebook, until the widget has focus or Ctrl is held. */
  private takes(event: MouseEvent): boolean {
    if (event.type !== "wheel") return !event.button && !event.shiftKey && !this.picture?.lasso;
    return event.ctrlKey || !!this.canvas.closest(".laal-widgets:focus-within");
  }

  private paint(): void {
    this.request = 0;
    const { canvas, camera, picture } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pen = canvas.getContext("2d");
    if (!picture || !pen) return;
    if (!width || !height) {
      // JupyterLab hides the page for one frame as it changes theme, which no resize would reveal.
      this.resizing.unobserve(canvas);
      this.resizing.observe(canvas);
      return;
    }
    if (this.glide?.over) this.glide = null;
    if (this.wave?.over) this.wave = null;

    const density = Math.min(devicePixelRatio, 2);
    const size = [Math.round(width * density), Math.round(height * density)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    this.drawn = this.glide?.positions() ?? picture.positions;
    const bounds = this.glide ? boundsOf(this.drawn) : this.bounds;
    this.projection = fit(bounds, width, height, camera);
    // Another map may have moved the camera; d3 starts its next gesture from this.
    const transform = zoomIdentity.translate(camera.x * width, camera.y * height).scale(camera.k);
    select(canvas).property("__zoom", transform);

    const { scale, left, bottom } = this.projection;
    const spacing = Math.sqrt((bounds.width * bounds.height) / picture.shades.length) * scale;
    const crowding = picture.layout === "given" ? 0.6 : 0.38;
    const shrink = picture.edges && !picture.emphasis ? 0.6 : 1;
    const radius = shrink * Math.min((crowding * spacing) / camera.k ** 0.3, 4 + camera.k ** 0.3);
    this.dots.paint(
      pen,
      {
        positions: this.drawn,
        shades: this.wave?.shades() ?? picture.shades,
        palette: picture.constants.palette[picture.theme],
        faintShade: picture.constants.faintShade,
        emphasis: picture.emphasis,
        background: PAPER[picture.theme],
      },
      { scale: scale * density, left: left * density, bottom: bottom * density },
      Math.max(radius, picture.shades.length < 3000 ? 2.2 : 0) * density,
    );
    pen.setTransform(density, 0, 0, density, 0, 0);
    this.mark(pen, picture);
    this.painted(this.wave);
    if (this.glide || this.wave) this.invalidate();
  }

  private mark(pen: CanvasRenderingContext2D, picture: Picture): void {
    const { pane, theme, constants, edges } = picture;
    const style = { ink: INK[theme], paper: `rgb(${PAPER[theme].join(",")})` };
    if (edges) {
      const width = picture.alertEdges || edges.count < 200 ? 1.4 : 0.45 * this.camera.k ** 0.3;
      drawEdges(pen, edges, this.locate, picture.alertEdges ? ALERT[theme] : style.ink, width);
    }
    const room = (this.canvas.clientHeight * this.camera.k) / Math.sqrt(pane.ringRows.length);
    const size = Math.min(Math.max(room * (picture.layout === "given" ? 0.13 : 0.08), 1.6), 5.2);
    pane.ringRows.forEach((row, i) => {
      const [shade, { levels }] = [picture.shades[row], constants];
      const fill = picture.shadedAnswers
        ? colour(constants, theme, Math.floor(shade / levels), (shade % levels) / (levels - 1))
        : colour(constants, theme, pane.ringSlots[i]);
      pen.globalAlpha = picture.emphasis?.[row] === 0 ? 0.2 : 1;
      drawRing(pen, this.locate(row), size, { ...style, width: size / 3.6, fill });
    });
    pen.globalAlpha = 1;
    const ring = this.ring();
    if (ring) {
      pen.setLineDash(ring.outside ? [4, 4] : []);
      drawRing(pen, ring.at, RING_RADIUS, { ...style, width: 3 });
      pen.setLineDash([]);
      if (!ring.outside) drawRing(pen, ring.at, 2, { ...style, width: 2, fill: style.ink });
    }
    if (picture.selected !== null) {
      drawRing(pen, this.locate(picture.selected), 8, { ...style, ink: ALERT[theme], width: 2.5 });
    }
    if (this.outline.length) drawOutline(pen, this.outline, style.ink);
  }
}

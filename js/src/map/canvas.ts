/** One map's canvas: it paints, pans and zooms, outside the component tree for speed. */

import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { Constants, Edges, Layout } from "../link/protocol";
import type { Painted } from "../state/shades";
import type { Theme } from "../state/theme";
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
  scaled,
  spacingOf,
} from "./geometry";
import { ALERT, drawBorders, drawEdges, drawOutline, fitCanvas, inks, PAPER } from "./marks";
import { Glide, motionAllowed, Wave } from "./motion";
import { drawMarks, type Marks, RING_EMS } from "./overlay";

/** The slow part of a map. It is painted again only when one of these is replaced. */
export interface Ground {
  layout: Layout;
  shades: Uint16Array;
  emphasis: Uint8Array | null;
  edges: Edges | null;
  /** The edges are the subject: they are drawn in the warning colour. */
  alertEdges: boolean;
  borders: Uint16Array | null;
  constants: Constants;
  theme: Theme;
}

const PICK_PIXELS = 12;

export class MapCanvas {
  projection: Projection = { scale: 1, left: 0, bottom: 0 };
  outline: Point[] = [];
  lasso = false;
  private ground: Ground | null = null;
  private marks: Marks | null = null;
  private painted: Painted | undefined;
  private bounds: Bounds = { width: 1, height: 1 };
  private drawn: Uint16Array = new Uint16Array();
  private glide: Glide | null = null;
  private wave: Wave | null = null;
  private request = 0;
  private nextHop: ReturnType<typeof setTimeout> | undefined;
  private em = 13;
  private stale = true;
  private staleLines = true;
  private readonly cache = document.createElement("canvas");
  private readonly lines = document.createElement("canvas");
  private readonly dots = new DotPainter();
  private readonly resizing = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width && contentRect.height) this.repaint();
  });

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly camera: Camera,
    private readonly onPaint: (wave: Wave | null) => void,
  ) {
    this.resizing.observe(canvas);
    camera.listeners.add(this.repaint);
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
    this.camera.listeners.delete(this.repaint);
    cancelAnimationFrame(this.request);
    clearTimeout(this.nextHop);
  }

  /** `painted` is given if the shades are the kernel's newest, whose spreading can be shown. */
  show(ground: Ground, marks: Marks, painted: Painted | undefined, waveMilliseconds: number): void {
    const [before, earlier] = [this.ground, this.painted];
    Object.assign(this, { ground, marks, painted });
    if (ground.layout !== before?.layout) {
      const { kind, positions } = ground.layout;
      this.bounds = boundsOf(positions);
      const moves = before && before.layout.kind !== kind && motionAllowed();
      this.glide = moves ? new Glide(before.layout.positions, positions) : null;
    }
    if (ground.shades !== before?.shades) {
      const update = painted?.update;
      const follows = earlier && update?.base === earlier.update.serial;
      this.wave =
        follows && update.spread && waveMilliseconds > 0 && motionAllowed()
          ? new Wave(earlier.shades, update, update.spread, waveMilliseconds)
          : null;
    }
    const names = Object.keys(ground) as (keyof Ground)[];
    const changed = names.filter((name) => ground[name] !== before?.[name]);
    this.stale ||= changed.length > 0;
    this.staleLines ||= changed.some((name) => name !== "shades" && name !== "emphasis");
    this.remark();
  }

  locate = (row: number): Point => pixelOf(this.drawn, row, this.projection);

  /** Where the asked point's ring is: at the nearest edge, if zooming has left the point outside. */
  ring(): { at: Point; outside: boolean } | null {
    if (this.marks?.query == null) return null;
    const [x, y] = this.locate(this.marks.query);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const outside = x < 0 || y < 0 || x > width || y > height;
    const margin = RING_EMS * this.em + 2;
    const held = (value: number, size: number) => Math.min(Math.max(value, margin), size - margin);
    return { at: outside ? [held(x, width), held(y, height)] : [x, y], outside };
  }

  /** The asked row wins anywhere inside its ring. */
  rowAt(point: Point): number | null {
    const ring = this.ring();
    const gap = ring ? Math.hypot(ring.at[0] - point[0], ring.at[1] - point[1]) : Infinity;
    if (gap <= RING_EMS * this.em + 3) return this.marks?.query ?? null;
    return rowNear(this.drawn, this.projection, point, PICK_PIXELS);
  }

  /** Pan to a row, if it is out of sight. */
  reveal(row: number): void {
    const [x, y] = this.locate(row);
    const [across, down] = [x / this.canvas.clientWidth, y / this.canvas.clientHeight];
    if (!(Math.min(across, down) < 0 || Math.max(across, down) > 1)) return;
    const { camera } = this;
    camera.moveTo(camera.k, camera.x + 0.5 - across, camera.y + 0.5 - down);
  }

  /** Draw the marks again, over the same ground. */
  remark(): void {
    this.request ||= requestAnimationFrame(() => this.paint());
  }

  private repaint = (): void => {
    this.stale = true;
    this.staleLines = true;
    this.remark();
  };

  /** The wheel scrolls the notebook, until the widget has focus or Ctrl is held. */
  private takes(event: MouseEvent): boolean {
    if (event.type !== "wheel") return !event.button && !event.shiftKey && !this.lasso;
    return event.ctrlKey || !!this.canvas.closest(".laal-widgets:focus-within");
  }

  private paint(): void {
    this.request = 0;
    const { canvas, camera, ground, marks } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pen = canvas.getContext("2d");
    if (!ground || !marks || !pen) return;
    if (!width || !height) {
      // JupyterLab hides the page for one frame as it changes theme, which no resize would reveal.
      this.resizing.unobserve(canvas);
      this.resizing.observe(canvas);
      return;
    }
    if (this.glide?.over) this.glide = null;
    if (this.wave?.over) this.wave = null;
    const density = fitCanvas(canvas, width, height);
    this.em = Number.parseFloat(getComputedStyle(canvas).fontSize);
    if (this.stale) this.paintGround(ground, width, height);
    if (this.staleLines) this.paintLines(ground, width, height);
    this.stale = !!(this.glide || this.wave);
    this.staleLines = !!this.glide;

    pen.resetTransform();
    pen.drawImage(this.cache, 0, 0);
    if (ground.borders || ground.edges) pen.drawImage(this.lines, 0, 0);
    pen.setTransform(density, 0, 0, density, 0, 0);
    const room = (Math.min(width, height) * camera.k) / Math.sqrt(marks.track.ring_rows.length);
    const wanted = room * (ground.layout.kind === "given" ? 0.12 : 0.07);
    const answerRadius = Math.min(Math.max(wanted, 1.6), 0.34 * this.em);
    const { em, projection, locate } = this;
    const size: Point = [width, height];
    drawMarks(
      { ...ground, pen, size, em, projection, locate, ring: this.ring(), answerRadius },
      marks,
    );
    if (this.outline.length) drawOutline(pen, this.outline, inks(ground.theme).ink);
    this.onPaint(this.wave);
    clearTimeout(this.nextHop);
    if (this.glide) this.remark();
    else if (this.wave) this.nextHop = setTimeout(() => this.remark(), this.wave.untilNextStep);
  }

  private paintGround(ground: Ground, width: number, height: number): void {
    const { camera } = this;
    const { layout, shades, edges, emphasis, constants, theme } = ground;
    const density = fitCanvas(this.cache, width, height);
    const pen = this.cache.getContext("2d");
    if (!pen) return;
    this.drawn = this.glide?.positions() ?? layout.positions;
    const bounds = this.glide ? boundsOf(this.drawn) : this.bounds;
    this.projection = fit(bounds, width, height, camera);
    // Another map may have moved the camera; d3 starts its next gesture from this.
    const transform = zoomIdentity.translate(camera.x * width, camera.y * height).scale(camera.k);
    select(this.canvas).property("__zoom", transform);

    const spacing = spacingOf(bounds, shades.length) * this.projection.scale;
    const crowding = layout.kind === "given" ? 0.66 : 0.38;
    const largest = 0.32 * this.em + camera.k ** 0.3;
    const radius = (edges ? 0.6 : 1) * Math.min((crowding * spacing) / camera.k ** 0.3, largest);
    const dots = {
      positions: this.drawn,
      shades: this.wave?.shades() ?? shades,
      palette: constants[theme],
      gapShade: constants.gap_shade,
      emphasis,
      background: PAPER[theme],
    };
    const least = shades.length < 3000 ? 2 : 0;
    this.dots.paint(pen, dots, scaled(this.projection, density), Math.max(radius, least) * density);
  }

  private paintLines(ground: Ground, width: number, height: number): void {
    const [{ camera }, { edges, theme }] = [this, ground];
    const density = fitCanvas(this.lines, width, height);
    const pen = this.lines.getContext("2d");
    if (!pen) return;
    pen.setTransform(density, 0, 0, density, 0, 0);
    pen.clearRect(0, 0, width, height);
    const { ink } = inks(theme);
    if (ground.borders && !this.glide) drawBorders(pen, ground.borders, this.projection, ink);
    if (edges) {
      const thickness = ground.alertEdges || edges.total < 200 ? 1 : 0.45 * camera.k ** 0.3;
      drawEdges(pen, edges, this.locate, ground.alertEdges ? ALERT[theme] : ink, thickness);
    }
  }
}

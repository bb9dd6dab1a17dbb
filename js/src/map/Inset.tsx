import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Edges, TrackStatus } from "../link/protocol";
import { useSize, useWidget } from "../state/hooks";
import { classColour } from "../state/theme";
import { DotPainter } from "./dots";
import { boundsOf, pixelOf, scaled, spacingOf } from "./geometry";
import { ALERT, drawEdges, drawRadius, drawRing, fitCanvas, inks, PAPER } from "./marks";

interface InsetProps {
  track: TrackStatus;
  shades: Uint16Array;
  /** The row to look at, and how far round it, in the units of positions. */
  row: number;
  reach: number;
  edges?: Edges | null;
  /** If given, the rows with a 0 here recede. */
  emphasis?: Uint8Array | null;
  /** Draw the strategy's radius round the row, in place of a ring. */
  withRadius?: boolean;
}

const LEAST_SPACINGS = 1.7;

/** A small, still close-up of the map. */
export function Inset({ track, shades, row, reach, edges, emphasis, withRadius }: InsetProps) {
  const { layout, constants, ui } = useWidget();
  const box = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height, em } = useSize(box);
  const painter = useMemo(() => new DotPainter(), []);
  const bounds = useMemo(() => boundsOf(layout.positions), [layout]);

  useEffect(() => {
    const pen = canvas.current?.getContext("2d");
    const [{ positions }, { theme }] = [layout, ui];
    if (!pen || !width || !height || 2 * shades.length !== positions.length) return;
    const density = fitCanvas(pen.canvas, width, height);
    const spacing = spacingOf(bounds, shades.length);
    const half = Math.max(reach, LEAST_SPACINGS * spacing);
    const scale = Math.min(width, height) / (2 * half);
    // Near the data's edge the window slides inwards, so as to stay full.
    const middle = (axis: number, room: number, extent: number) => {
      const slack = Math.max((extent + spacing) / 2 - room / (2 * scale), 0);
      const offset = positions[2 * row + axis] - 65535 / 2;
      return 65535 / 2 + (withRadius ? offset : Math.min(Math.max(offset, -slack), slack));
    };
    const at = {
      scale,
      left: width / 2 - scale * middle(0, width, bounds.width),
      bottom: height / 2 + scale * middle(1, height, bounds.height),
    };
    const locate = (one: number) => pixelOf(positions, one, at);
    const dots = {
      positions,
      shades,
      palette: constants[theme],
      gapShade: constants.gap_shade,
      emphasis: emphasis ?? null,
      background: PAPER[theme],
    };
    const crowding = layout.kind === "given" ? 0.62 : 0.3;
    const radius = Math.min(crowding * spacing * scale, 0.24 * em);
    painter.paint(pen, dots, scaled(at, density), radius * density);
    pen.setTransform(density, 0, 0, density, 0, 0);
    const style = inks(theme);
    if (edges) drawEdges(pen, edges, locate, ALERT[theme], 1);
    track.ring_rows.forEach((one, i) => {
      const fill = classColour(constants, theme, track.ring_classes[i]);
      const size = (one === row ? 0.3 : 0.15) * em;
      drawRing(pen, locate(one), size, { ...style, width: size / 2.6, fill });
    });
    if (withRadius && track.radius) {
      const [across, up] = [track.radius.across, track.radius.up].map((one) => one * 65535 * scale);
      drawRadius(pen, locate(row), [across, up], track.ink[theme], style.paper);
    }
  }, [shades, row, reach, edges, emphasis, track.revision, width, height, layout, ui.theme]);

  return (
    <div ref={box} class="lw-inset">
      <canvas ref={canvas} />
    </div>
  );
}

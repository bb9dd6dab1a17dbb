/** The strokes that go over the dots. */

import type { Edges } from "../link/protocol";
import type { Theme } from "../state/theme";
import { type Point, type Projection, pixelOf } from "./geometry";

type Context = CanvasRenderingContext2D;
type Locate = (row: number) => Point;

export const PAPER: Record<Theme, [number, number, number]> = {
  light: [255, 255, 255],
  dark: [22, 22, 26],
};
export const ALERT = { light: "#d81b3c", dark: "#ff4d6a" };
export const inks = (theme: Theme) => ({
  ink: theme === "light" ? "#17171c" : "#f4f4f7",
  paper: `rgb(${PAPER[theme].join(",")})`,
});

const EDGE_WEIGHTS = 4;

export function drawEdges(pen: Context, edges: Edges, locate: Locate, ink: string, width: number) {
  const { width: right, height: bottom } = pen.canvas;
  const paths = Array.from({ length: EDGE_WEIGHTS }, () => new Path2D());
  edges.strengths.forEach((strength, edge) => {
    const path = paths[Math.floor((strength * EDGE_WEIGHTS) / 256)];
    const [from, to] = [locate(edges.ends[2 * edge]), locate(edges.ends[2 * edge + 1])];
    const beyond = (axis: number, room: number) =>
      Math.max(from[axis], to[axis]) < 0 || Math.min(from[axis], to[axis]) > room;
    if (beyond(0, right) || beyond(1, bottom)) return;
    path.moveTo(...from);
    path.lineTo(...to);
  });
  pen.strokeStyle = ink;
  pen.lineWidth = width;
  paths.forEach((path, weight) => {
    pen.globalAlpha = 0.25 + (0.7 * weight) / (EDGE_WEIGHTS - 1);
    pen.stroke(path);
  });
  pen.globalAlpha = 1;
}

/** A ring of ink inside a halo of paper, so that it shows on any colour. */
export function drawRing(
  pen: Context,
  [x, y]: Point,
  radius: number,
  style: { ink: string; paper: string; width: number; fill?: string },
) {
  if (x < -radius || y < -radius || x > pen.canvas.width || y > pen.canvas.height) return;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.strokeStyle = style.paper;
  pen.lineWidth = 2.3 * style.width;
  pen.stroke();
  if (style.fill) {
    pen.fillStyle = style.fill;
    pen.fill();
  }
  pen.strokeStyle = style.ink;
  pen.lineWidth = style.width;
  pen.stroke();
}

export function drawOutline(pen: Context, outline: Point[], ink: string) {
  pen.beginPath();
  for (const point of outline) pen.lineTo(...point);
  pen.closePath();
  pen.strokeStyle = ink;
  pen.lineWidth = 1.5;
  pen.setLineDash([5, 4]);
  pen.stroke();
  pen.setLineDash([]);
}

/** `lines` holds the two ends of each line, as positions. */
export function drawBorders(pen: Context, lines: Uint16Array, at: Projection, ink: string) {
  pen.beginPath();
  for (let end = 0; 2 * end < lines.length; end += 2) {
    pen.moveTo(...pixelOf(lines, end, at));
    pen.lineTo(...pixelOf(lines, end + 1, at));
  }
  pen.strokeStyle = ink;
  pen.lineWidth = 1;
  pen.globalAlpha = 0.75;
  pen.stroke();
  pen.globalAlpha = 1;
}

/** A length in the data's units, as the ellipse that it sweeps and a spoke. */
export function drawRadius(
  pen: Context,
  [x, y]: Point,
  [across, up]: Point,
  ink: string,
  paper: string,
) {
  pen.beginPath();
  pen.moveTo(x, y);
  pen.ellipse(x, y, across, up, 0, 0, 2 * Math.PI);
  pen.globalAlpha = 0.2;
  pen.fillStyle = ink;
  pen.fill();
  pen.globalAlpha = 1;
  for (const [colour, width] of [
    [paper, 4],
    [ink, 2],
  ] as const) {
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  }
}

/** Centred on a point, with a halo of paper. */
export function drawText(pen: Context, text: string, [x, y]: Point, ink: string, paper: string) {
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  Object.assign(pen, { strokeStyle: paper, lineWidth: 3.5, fillStyle: ink });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

/** Gives the canvas as many pixels as it has on screen, and returns their density. */
export function fitCanvas(canvas: HTMLCanvasElement, width: number, height: number): number {
  const density = Math.min(devicePixelRatio, 2);
  const size = [Math.round(width * density), Math.round(height * density)];
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  return density;
}

/** What is drawn over the dots: edges, answers, and the ring round the asked point. */

import type { Edges } from "../link/types";
import type { Point } from "./geometry";

type Context = CanvasRenderingContext2D;
type Locate = (row: number) => Point;

export const RING_RADIUS = 13;
const EDGE_WEIGHTS = 4;

export function drawEdges(pen: Context, edges: Edges, locate: Locate, ink: string, width: number) {
  const paths = Array.from({ length: EDGE_WEIGHTS }, () => new Path2D());
  edges.strengths.forEach((strength, edge) => {
    const path = paths[Math.floor((strength * EDGE_WEIGHTS) / 256)];
    path.moveTo(...locate(edges.ends[2 * edge]));
    path.lineTo(...locate(edges.ends[2 * edge + 1]));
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

/** From stored positions to pixels, and back to rows. A scan of a million rows takes milliseconds. */

import { polygonContains } from "d3-polygon";
import type { Camera } from "./camera";

export type Point = [number, number];

/** pixel = offset + scale × position, with y flipped. */
export interface Projection {
  scale: number;
  left: number;
  bottom: number;
}

export interface Bounds {
  width: number;
  height: number;
}

const PADDING = 10;
const CENTRE = 65535 / 2;

/** Positions come centred, so their size is all that a fit needs. */
export function boundsOf(positions: Uint16Array): Bounds {
  let [x, y] = [1, 1];
  for (let i = 0; i < positions.length; i += 2) {
    x = Math.max(x, Math.abs(positions[i] - CENTRE));
    y = Math.max(y, Math.abs(positions[i + 1] - CENTRE));
  }
  return { width: 2 * x, height: 2 * y };
}

export function fit(bounds: Bounds, width: number, height: number, camera: Camera): Projection {
  const scale = Math.min(
    (width - 2 * PADDING) / bounds.width,
    (height - 2 * PADDING) / bounds.height,
  );
  return {
    scale: scale * camera.k,
    left: (width / 2 - scale * CENTRE) * camera.k + camera.x * width,
    bottom: (height / 2 + scale * CENTRE) * camera.k + camera.y * height,
  };
}

export function pixelOf(positions: Uint16Array, row: number, at: Projection): Point {
  return [at.left + at.scale * positions[2 * row], at.bottom - at.scale * positions[2 * row + 1]];
}

export function rowNear(
  positions: Uint16Array,
  at: Projection,
  [px, py]: Point,
  within: number,
): number | null {
  const [x, y] = [(px - at.left) / at.scale, (at.bottom - py) / at.scale];
  let [best, least] = [-1, (within / at.scale) ** 2];
  for (let i = 0; i < positions.length; i += 2) {
    const dx = positions[i] - x;
    const dy = positions[i + 1] - y;
    if (dx * dx + dy * dy < least) [best, least] = [i / 2, dx * dx + dy * dy];
  }
  return best < 0 ? null : best;
}

/** The row closest to a `stride` from `from` in a direction, for moving about by arrow key. */
export function rowTowards(
  positions: Uint16Array,
  from: number,
  [dx, dy]: Point,
  stride: number,
): number {
  let [best, least] = [from, Infinity];
  for (let row = 0; 2 * row < positions.length; row++) {
    const x = positions[2 * row] - positions[2 * from];
    const y = positions[2 * row + 1] - positions[2 * from + 1];
    const along = x * dx + y * dy;
    const cost = Math.abs(along - stride) + 2 * Math.abs(x * dy - y * dx);
    if (along > 0 && cost < least) [best, least] = [row, cost];
  }
  return best;
}

export function rowsInside(positions: Uint16Array, at: Projection, outline: Point[]): Uint8Array {
  const [xs, ys] = [outline.map(([x]) => x), outline.map(([, y]) => y)];
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
  return new Uint8Array(positions.length / 2).map((_, row) => {
    const [x, y] = pixelOf(positions, row, at);
    return +(
      x >= left &&
      x <= right &&
      y >= top &&
      y <= bottom &&
      polygonContains(outline, [x, y])
    );
  });
}

export const scaled = ({ scale, left, bottom }: Projection, by: number): Projection => ({
  scale: scale * by,
  left: left * by,
  bottom: bottom * by,
});

/** The usual gap between points, in the units of their positions. */
export const spacingOf = ({ width, height }: Bounds, n: number): number =>
  Math.sqrt((width * height) / n);

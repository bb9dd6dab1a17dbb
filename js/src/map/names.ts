/** Where each class's name goes on the map: on its densest patch, and clear of other names. */

import type { Point } from "./geometry";

const CELLS = 24;
// Just above or below first, so that a name doesn't hide a tight cluster.
const LINES = [-0.8, 0.8, 0, -1.4, 1.4, -2.1, 2.1];

/** For each class's slot, the position of the middle of its densest patch. */
export function anchors(
  positions: Uint16Array,
  shades: Uint16Array,
  levels: number,
  slots: number,
): Map<number, Point> {
  const sums = new Float64Array(3 * slots * CELLS * CELLS);
  for (let row = 0; row < shades.length; row++) {
    const slot = Math.floor(shades[row] / levels);
    if (slot >= slots) continue;
    const x = positions[2 * row];
    const y = positions[2 * row + 1];
    const at = 3 * ((slot * CELLS + ((x * CELLS) >> 16)) * CELLS + ((y * CELLS) >> 16));
    sums[at]++;
    sums[at + 1] += x;
    sums[at + 2] += y;
  }
  const found = new Map<number, Point>();
  const most = new Float64Array(slots);
  for (let at = 0; at < sums.length; at += 3) {
    const slot = Math.floor(at / (3 * CELLS * CELLS));
    if (sums[at] <= most[slot]) continue;
    most[slot] = sums[at];
    found.set(slot, [sums[at + 1] / sums[at], sums[at + 2] / sums[at]]);
  }
  return found;
}

export interface Box {
  at: Point;
  width: number;
  height: number;
}

const overlap = (one: Box, other: Box): boolean =>
  2 * Math.abs(one.at[0] - other.at[0]) < one.width + other.width &&
  2 * Math.abs(one.at[1] - other.at[1]) < one.height + other.height;

/** Each box in turn gets the nearest free line, inside the map. Null where there is none. */
export function apart(boxes: Box[], [width, height]: Point, taken: Box[] = []): (Point | null)[] {
  const placed = [...taken];
  return boxes.map((box) => {
    const [x, y] = box.at;
    if (x < 0 || y < 0 || x > width || y > height) return null;
    const inside = (at: number, size: number, room: number) =>
      Math.max(size / 2, Math.min(at, room - size / 2));
    for (const lines of LINES) {
      const at: Point = [
        inside(x, box.width, width),
        inside(y + lines * box.height, box.height, height),
      ];
      if (Math.abs(at[1] - y) < Math.abs(lines * box.height) / 2) continue;
      if (placed.some((other) => overlap({ ...box, at }, other))) continue;
      placed.push({ ...box, at });
      return at;
    }
    return null;
  });
}

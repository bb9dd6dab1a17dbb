import { expect, test } from "vitest";
import { flaggedRows, packRows, unpack } from "../link/wire";
import { stripes } from "../timeline/stripes";
import { Camera } from "./camera";
import { boundsOf, fit, pixelOf, rowNear, rowsInside, rowTowards } from "./geometry";
import { anchors, apart } from "./names";

const CORNERS = Uint16Array.of(0, 0, 65535, 0, 0, 65535, 65535, 65535);

test("a row is found where it is drawn, at any zoom", () => {
  const camera = new Camera();
  for (const factor of [1, 3, 7]) {
    camera.zoomBy(factor);
    const at = fit(boundsOf(CORNERS), 300, 200, camera);
    for (const row of [0, 1, 2, 3])
      expect(rowNear(CORNERS, at, pixelOf(CORNERS, row, at), 2)).toBe(row);
  }
});

test("up is up, for the lasso and for the arrow keys", () => {
  const at = fit(boundsOf(CORNERS), 100, 100, new Camera());
  expect([
    ...rowsInside(CORNERS, at, [
      [0, 0],
      [100, 0],
      [100, 50],
      [0, 50],
    ]),
  ]).toEqual([0, 0, 1, 1]);
  expect(rowTowards(CORNERS, 0, [0, 1], 0)).toBe(2);
});

test("a class's name goes on its densest patch, not between its patches", () => {
  const positions = Uint16Array.of(0, 0, 60000, 60000, 60010, 60010);
  expect(anchors(positions, Uint16Array.of(3, 3, 3), 2, 4)).toEqual(new Map([[1, [60005, 60005]]]));
});

test("names move apart, and give way when there is no room", () => {
  const box = { at: [50, 15] as [number, number], width: 80, height: 10 };
  const lines = apart([box, box, box, box], [100, 30]).map((at) => at?.[1]);
  expect(lines).toEqual([7, 23, undefined, undefined]);
});

test("the timeline has a stripe for each run of steps", () => {
  expect(stripes("uuuc", (letter) => letter)).toBe("linear-gradient(90deg,u 0% 75%,c 75% 100%)");
});

test("buffers need no alignment, and a mask has a bit a row", () => {
  const bytes = new DataView(Uint8Array.of(9, 1, 1, 2, 0).buffer, 1);
  expect(unpack([{ $buffer: 0, type: "uint16" }], [bytes])).toEqual([Uint16Array.of(257, 2)]);
  expect(atob(packRows(flaggedRows(Uint8Array.of(1, 0, 1, 0, 0, 0, 0, 0, 1))))).toBe("\x05\x01");
});

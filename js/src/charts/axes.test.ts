import { expect, test } from "vitest";
import type { ChartLine } from "../link/protocol";
import { scaleFor, spread, stacked, ticksOf, tickText } from "./axes";

test("a scale has two different, finite ends whatever its values", () => {
  for (const values of [[], [0], [3, 3], [-2, -2], [Number.NaN], [0, 1e-9], [-1, 5]]) {
    for (const kind of ["linear", "log", "share"] as const) {
      const [low, high] = scaleFor(kind, values, null).domain();
      expect(Number.isFinite(low + high) && low < high, `${kind} ${values}`).toBe(true);
    }
  }
});

test("a log axis has ticks, also within one decade", () => {
  expect(ticksOf(scaleFor("log", [0.0008, 0.12], null), "log", 3)).toEqual([0.001, 0.01, 0.1]);
  expect(ticksOf(scaleFor("log", [1.5, 6], null), "log", 3)).toEqual([2, 5]);
});

test("ticks read as people write them", () => {
  const texts = [tickText(0.955, "share"), tickText(-2000, "linear"), tickText(1e-5, "log")];
  expect(texts).toEqual(["95.5 %", "−2,000", "1e−5"]);
});

test("areas stand on one another, and lines don't", () => {
  const line = (style: string, y: number[]) => ({ style, y }) as ChartLine;
  const tops = stacked([line("area", [1, 2]), line("line", [9, 9]), line("area", [3, 4])]);
  expect(tops.map(({ top }) => top)).toEqual([
    [1, 2],
    [9, 9],
    [4, 6],
  ]);
});

test("labels keep their order and their distance, inside the plot", () => {
  expect(spread([99, 10, 98], 10, 0, 100)).toEqual([100, 10, 90]);
});

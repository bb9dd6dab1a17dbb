/** A chart's scales and ticks, and where its labels go. */

import { type ScaleContinuousNumeric, scaleLinear, scaleLog } from "d3-scale";
import type { ChartLine, ChartSpec } from "../link/protocol";

export type Scale = ScaleContinuousNumeric<number, number>;
type Kind = ChartSpec["y_scale"];

export function scaleFor(kind: Kind, values: number[], ends: [number, number] | null): Scale {
  const usable = values.filter((value) => Number.isFinite(value) && (kind !== "log" || value > 0));
  const [low, high] = ends ?? [Math.min(...usable), Math.max(...usable)];
  if (kind === "log") {
    if (!usable.length && !ends) return scaleLog([0.1, 10], [0, 1]);
    return scaleLog(low < high ? [low, high] : [low / 2, 2 * high], [0, 1]);
  }
  if (ends) return scaleLinear(ends, [0, 1]);
  if (kind === "share") return scaleLinear([0, 1], [0, 1]);
  if (!usable.length) return scaleLinear([0, 1], [0, 1]);
  // Zero belongs on the axis, unless that would flatten the line.
  const from = low >= 0 && low < 0.6 * high ? 0 : low;
  return scaleLinear(
    from < high ? [from, high] : [Math.min(from, 0), high > 0 ? 2 * high : 1],
    [0, 1],
  );
}

export function ticksOf(scale: Scale, kind: Kind, most: number, whole = false): number[] {
  if (kind !== "log") return scale.ticks(most).filter((tick) => !whole || Number.isInteger(tick));
  const all = scale.ticks(10);
  const leading = (tick: number) => tick.toExponential(0)[0];
  const ticks = ["1", "13", "125", "123456789"]
    .map((digits) => all.filter((tick) => digits.includes(leading(tick))))
    .find((some) => some.length >= 2);
  const stride = Math.ceil((ticks ?? all).length / (most + 1));
  return (ticks ?? all).filter((_, place) => place % stride === 0);
}

export function tickText(value: number, kind: Kind): string {
  if (kind === "share") return `${+(100 * value).toFixed(1)} %`;
  const size = Math.abs(value);
  const text =
    size && (size < 1e-3 || size >= 1e6)
      ? (+value.toPrecision(3)).toExponential()
      : (+value.toPrecision(4)).toLocaleString("en-US", { maximumFractionDigits: 6 });
  return text.replaceAll("-", "−");
}

/** Each line's floor and top. Areas stand on those before them. */
export function stacked(lines: ChartLine[]): { floor: number[]; top: number[] }[] {
  let height: number[] = [];
  return lines.map((line) => {
    const values = line.y.map((value) => value ?? Number.NaN);
    if (line.style !== "area") return { floor: [], top: values };
    const floor = values.map((_, i) => height[i] ?? 0);
    height = values.map((value, i) => floor[i] + (value || 0));
    return { floor, top: height };
  });
}

/** Labels' heights, moved as little as keeps them `gap` apart and between `low` and `high`. */
export function spread(wanted: number[], gap: number, low: number, high: number): number[] {
  const order = [...wanted.keys()].sort((one, other) => wanted[one] - wanted[other]);
  const heights = [...wanted];
  let edge = low;
  for (const i of order) {
    heights[i] = Math.max(heights[i], edge);
    edge = heights[i] + gap;
  }
  edge = high;
  for (const i of order.toReversed()) {
    heights[i] = Math.min(heights[i], edge);
    edge = heights[i] - gap;
  }
  return heights;
}

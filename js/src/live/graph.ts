/** The graph that Python built, as compressed sparse rows. */

import type { Edges, UpperGraph } from "../link/protocol";

export interface Graph {
  n: number;
  /** Row i's edges are from `starts[i]` to `starts[i + 1]`, by rising neighbour as in SciPy. */
  starts: Uint32Array;
  tails: Uint16Array;
  weights: Float64Array;
  degrees: Float64Array;
}

const graphs = new WeakMap<UpperGraph, Graph>();

export function graphOf(upper: UpperGraph): Graph {
  const graph = graphs.get(upper) ?? mirrored(upper);
  graphs.set(upper, graph);
  return graph;
}

function mirrored(upper: UpperGraph): Graph {
  const n = upper.counts.length;
  const starts = new Uint32Array(n + 1);
  for (const tail of upper.tails) starts[tail + 1]++;
  for (let row = 0; row < n; row++) starts[row + 1] += starts[row] + upper.counts[row];
  const [tails, weights] = [new Uint16Array(starts[n]), new Float64Array(starts[n])];
  const free = starts.slice();
  for (let row = 0, edge = 0; row < n; row++) {
    for (const end = edge + upper.counts[row]; edge < end; edge++) {
      const tail = upper.tails[edge];
      tails[free[row]] = tail;
      tails[free[tail]] = row;
      weights[free[row]++] = weights[free[tail]++] = upper.weights[edge];
    }
  }
  return { n, starts, tails, weights, degrees: rowSums(starts, weights) };
}

export function rowSums(starts: Uint32Array, values: Float64Array): Float64Array {
  const sums = new Float64Array(starts.length - 1);
  for (let row = 0; row < sums.length; row++) {
    for (let edge = starts[row]; edge < starts[row + 1]; edge++) sums[row] += values[edge];
  }
  return sums;
}

/** Each row's distance from the nearest of `rows`, or −1 beyond `most`. */
export function hopCounts({ n, starts, tails }: Graph, rows: Iterable<number>, most: number) {
  const hops = new Int32Array(n).fill(-1);
  const queue = [...rows];
  for (const row of queue) hops[row] = 0;
  for (const row of queue) {
    if (hops[row] >= most) break;
    for (let edge = starts[row]; edge < starts[row + 1]; edge++) {
      if (hops[tails[edge]] >= 0) continue;
      hops[tails[edge]] = hops[row] + 1;
      queue.push(tails[edge]);
    }
  }
  return hops;
}

/** Each row's connected component, named by its first row. */
export function components({ n, starts, tails }: Graph): Int32Array {
  const firsts = new Int32Array(n).fill(-1);
  for (let first = 0; first < n; first++) {
    const queue = [first];
    for (const row of queue) {
      if (firsts[row] >= 0) continue;
      firsts[row] = first;
      queue.push(...tails.subarray(starts[row], starts[row + 1]));
    }
  }
  return firsts;
}

/** Each edge whose value isn't 0, once, with a strength from 0 to 255. */
export function edgeList({ n, starts, tails }: Graph, values: Float64Array): Edges {
  const largest = values.reduce((one, other) => Math.max(one, other), 1e-300);
  const [ends, strengths]: number[][] = [[], []];
  for (let row = 0; row < n; row++) {
    for (let edge = starts[row]; edge < starts[row + 1]; edge++) {
      if (tails[edge] < row || !values[edge]) continue;
      ends.push(row, tails[edge]);
      strengths.push(Math.round((255 * values[edge]) / largest));
    }
  }
  const total = strengths.length;
  return { total, ends: Uint32Array.from(ends), strengths: Uint8Array.from(strengths) };
}

/**
 * LAAL's classifier, as in laal_widgets/strategies/laal/diffusion.py. Every sum runs in the same
 * order as there, so that both ask the same rows. tests/browser/test_live_agrees.py holds it to that.
 */

import { type Graph, hopCounts, rowSums } from "./graph";

/** Class numbers by row, in the order of the answers. */
export type Answers = Map<number, number>;
/** For each class, how much of its answers arrives at each row. */
export type Mass = Float64Array[];

export interface Belief {
  /** χ: each class against the rest. */
  scores: Float64Array[];
  evidence: Float64Array;
  reached: Uint8Array;
  best: Uint8Array;
  /** Half the gap between the two best classes: |χ̂| when there are two. */
  margins: Float64Array;
}

export interface Settings {
  t: number;
  sigma2: number | "median";
  adapt: boolean | "agreement";
}

const SMALLEST_WEIGHT = 1e-100;

/** Fig. 2, LAClassifier, with its stages. */
export class Classification {
  /** χ̄. */
  readonly first: Belief;
  readonly adapted: Float64Array;
  /** χ̂. */
  readonly belief: Belief;

  constructor(
    readonly graph: Graph,
    readonly answers: Answers,
    readonly classes: number,
    readonly settings: Settings,
  ) {
    const { t, adapt } = settings;
    const hops = hopCounts(graph, answers.keys(), t);
    const reached = new Uint8Array(graph.n).map((_, row) => +(hops[row] >= 0));
    this.first = beliefOf(this.mass(graph.weights, t), reached);
    this.adapted = adapt ? adaptedWeights(graph, this.first, settings) : graph.weights;
    this.belief = adapt ? beliefOf(this.mass(this.adapted, t), reached) : this.first;
  }

  /** Fig. 1, DiffuseLabels. */
  mass(weights: Float64Array, steps: number): Mass {
    const transition = kernel(this.graph, weights);
    return Array.from({ length: this.classes }, (_, number) => {
      let [values, next] = [new Float64Array(this.graph.n), new Float64Array(this.graph.n)];
      for (let step = 0; step <= steps; step++) {
        if (step) average(this.graph, transition, values, next);
        for (const [row, answer] of this.answers) next[row] = +(answer === number);
        [values, next] = [next, values];
      }
      return values;
    });
  }

  /** For each answer, the chance that a walk of t steps from `start` meets it first. */
  contributions(start: number): number[] {
    const { n, starts, tails } = this.graph;
    const [transition, rows] = [kernel(this.graph, this.adapted), [...this.answers.keys()]];
    const absorbed = rows.map(() => 0);
    let walk = new Float64Array(n).fill(1, start, start + 1);
    for (let step = 0; step <= this.settings.t; step++) {
      rows.forEach((row, place) => {
        absorbed[place] += walk[row];
        walk[row] = 0;
      });
      const next = new Float64Array(n);
      for (let row = 0; row < n; row++) {
        for (let edge = starts[row]; walk[row] && edge < starts[row + 1]; edge++) {
          next[tails[edge]] += transition[edge] * walk[row];
        }
      }
      walk = next;
    }
    return absorbed;
  }

  /** §4.4: negative if `one` is asked before `other`. The unreached come first, densest first. */
  get priority(): (one: number, other: number) => number {
    const { reached, evidence, margins } = this.belief;
    const doubt = new Set(this.answers.values()).size < 2 ? evidence : margins;
    const cost = (row: number) => (reached[row] ? doubt[row] : -this.graph.degrees[row]);
    return (one, other) => reached[one] - reached[other] || cost(one) - cost(other);
  }
}

/** Eq. 1: K = D⁻¹W. */
function kernel({ n, starts }: Graph, weights: Float64Array): Float64Array {
  const [degrees, transition] = [rowSums(starts, weights), new Float64Array(weights.length)];
  for (let row = 0; row < n; row++) {
    for (let edge = starts[row]; edge < starts[row + 1]; edge++) {
      transition[edge] = weights[edge] / degrees[row];
    }
  }
  return transition;
}

function average(graph: Graph, transition: Float64Array, from: Float64Array, to: Float64Array) {
  const { n, starts, tails } = graph;
  for (let row = 0, edge = 0; row < n; row++) {
    let sum = 0;
    for (const end = starts[row + 1]; edge < end; edge++)
      sum += transition[edge] * from[tails[edge]];
    to[row] = sum;
  }
}

/** Eq. 15: W · exp(−ρ₂²/σ₂), with ρ₂ the largest difference in any one class. */
function adaptedWeights(graph: Graph, first: Belief, { sigma2, adapt }: Settings): Float64Array {
  const { n, starts, tails, weights } = graph;
  const gaps = new Float64Array(weights.length);
  // With two classes, the second column mirrors the first.
  for (const scores of first.scores.slice(0, first.scores.length > 2 ? undefined : 1)) {
    const guide =
      adapt === "agreement" ? scores.map((one, row) => one / (first.evidence[row] || 1)) : scores;
    for (let row = 0; row < n; row++) {
      for (let edge = starts[row]; edge < starts[row + 1]; edge++) {
        gaps[edge] = Math.max(gaps[edge], Math.abs(guide[row] - guide[tails[edge]]));
      }
    }
  }
  const scale =
    sigma2 === "median"
      ? Math.sqrt(median(gaps.map((gap) => gap * gap).filter(Boolean)) ?? 1)
      : sigma2;
  for (let edge = 0; edge < gaps.length; edge++) {
    const factor = Math.exp(-(gaps[edge] * gaps[edge]) / scale);
    gaps[edge] = weights[edge] * Math.max(factor, SMALLEST_WEIGHT);
  }
  return gaps;
}

export function median(values: Float64Array): number | null {
  const [sorted, size] = [values.toSorted(), values.length];
  return size ? (sorted[(size - 1) >> 1] + sorted[size >> 1]) / 2 : null;
}

export function beliefOf(mass: Mass, within?: Uint8Array): Belief {
  const n = mass[0].length;
  const [evidence, margins, best] = [new Float64Array(n), new Float64Array(n), new Uint8Array(n)];
  const scores = mass.map(() => new Float64Array(n));
  for (let row = 0; row < n; row++) {
    for (let number = 0; number < mass.length; number++) evidence[row] += mass[number][row];
    let top = -Infinity;
    let second = -Infinity;
    for (let number = 0; number < mass.length; number++) {
      const score = 2 * mass[number][row] - evidence[row];
      scores[number][row] = score;
      second = Math.max(second, Math.min(top, score));
      if (score > top) best[row] = number;
      top = Math.max(top, score);
    }
    margins[row] = mass.length > 1 ? (top - second) / 2 : Math.abs(top);
  }
  const reached = within ?? new Uint8Array(n).map((_, row) => +(evidence[row] > 0));
  return { scores, evidence, reached, best, margins };
}

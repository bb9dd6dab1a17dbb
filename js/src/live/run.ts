/** One learner: its log, and what follows from that at any step. */

import type { Act, LiveProblem, LiveRun, Method, StepNote } from "../link/protocol";
import { graphOf } from "./graph";
import { type Answers, Classification } from "./laal";
import { standingOf } from "./standing";

export const USUAL: Method = { random: 0, graph: 0, t: 0, sigma2: 1, adapt: 1 };
const NO_TRUTH = -2;
const RESULTS_KEPT = 5;

let serials = 0;

export const sameMethod = (one: Method, other: Method): boolean =>
  (Object.keys(USUAL) as (keyof Method)[]).every((name) => one[name] === other[name]);

export class Result extends Classification {
  readonly serial = ++serials;
  /** Rows that may be asked, without copies of those dealt with unless only such remain. */
  readonly candidates: number[];
  readonly skipped: Set<number>;
  /** The `answers` that someone read. The others were given in bulk, and teach the model alike. */
  readonly read: Answers;
  /** A class number for each row, or −1. */
  readonly predicted: Int8Array;
  readonly query: number | null;
  readonly step: number;

  constructor(
    readonly problem: LiveProblem,
    readonly acts: Act[],
    readonly method: Method,
  ) {
    const [answers, skipped]: [Answers, Set<number>] = [new Map(), new Set()];
    const read: Answers = new Map();
    for (const { kind, rows, classes, bulk } of acts) {
      rows.forEach((row, place) => {
        if (bulk && read.has(row)) return;
        if (kind !== "skip") read.delete(row);
        if (kind === "skip") skipped.add(row);
        else answers.delete(row); // a correction goes to the end
        if (place >= classes.length) return;
        answers.set(row, classes[place]);
        if (!bulk) read.set(row, classes[place]);
        skipped.delete(row);
      });
    }
    super(graphOf(problem.graphs[method.graph]), answers, problem.classes.length, {
      t: method.t || problem.steps,
      sigma2: method.sigma2 || "median",
      adapt: method.adapt === 2 ? "agreement" : !!method.adapt,
    });
    const { reached, best } = this.belief;
    this.predicted = new Int8Array(this.graph.n).map((_, row) => (reached[row] ? best[row] : -1));
    for (const [row, number] of answers) this.predicted[row] = number;
    this.skipped = skipped;
    this.read = read;
    this.step = acts.filter(({ note }) => note).length;
    this.candidates = candidates(problem, [...answers.keys(), ...skipped], !!method.random);
    const { priority } = this;
    const first = (one: number, other: number) => (priority(other, one) < 0 ? other : one);
    this.query =
      this.candidates.length && !method.random
        ? this.candidates.reduce(first)
        : (this.candidates[0] ?? null);
  }

  /** Every candidate, best first. */
  get ranking(): number[] {
    return this.method.random ? this.candidates : this.candidates.toSorted(this.priority);
  }

  get shareReached(): number {
    return count(this.graph.n, (row) => this.predicted[row] >= 0) / this.graph.n;
  }

  /** Over the unanswered rows with a truth. An unreached row counts as wrong. */
  get accuracy(): number | null {
    const { truth } = this.problem;
    if (!truth) return null;
    const judged = truth.slice();
    for (const row of this.answers.keys()) judged[row] = NO_TRUTH;
    const rows = count(this.graph.n, (row) => judged[row] !== NO_TRUTH);
    return rows ? count(this.graph.n, (row) => this.predicted[row] === judged[row]) / rows : null;
  }

  isWrong(row: number): boolean {
    const [truth, predicted] = [this.problem.truth?.[row] ?? NO_TRUTH, this.predicted[row]];
    return predicted >= 0 && truth !== NO_TRUTH && predicted !== truth;
  }

  /** A class number as the id by which the protocol knows it. */
  idOf(number: number | undefined): number | null {
    return this.problem.classes[number ?? -1]?.id ?? null;
  }
}

export function count(n: number, holds: (row: number) => boolean): number {
  let found = 0;
  for (let row = 0; row < n; row++) if (holds(row)) found++;
  return found;
}

function candidates({ pool, originals, shuffled }: LiveProblem, dealt: number[], random: boolean) {
  const [allowed, open]: [Uint8Array, number[]] = [pool.slice(), []];
  for (const row of dealt) allowed[row] = 0;
  for (let place = 0; place < pool.length; place++) {
    const row = random ? shuffled[place] : place;
    if (allowed[row]) open.push(row);
  }
  if (!originals) return open;
  const seen = new Set(dealt.map((row) => originals[row]));
  const fresh = open.filter((row) => !seen.has(originals[row]));
  return fresh.length ? fresh : open;
}

export class Run {
  readonly id = ++serials;
  readonly role: LiveRun["role"];
  method: Method;
  private readonly acts: Act[];
  private undone: Act[] = [];
  private kept: Result[] = [];

  constructor(
    readonly problem: LiveProblem,
    { role, method, acts }: LiveRun,
  ) {
    [this.role, this.method, this.acts] = [role, method, [...acts]];
  }

  get steps(): Act[] {
    return this.acts.filter(({ note }) => note);
  }

  get size(): number {
    return this.acts.length;
  }

  get canUndo(): boolean {
    return (this.acts.at(-1)?.kind ?? "given") !== "given";
  }

  get canRedo(): boolean {
    return this.undone.length > 0;
  }

  /** After `step` steps, under the method of that time. By default, now. */
  result(step = Infinity): Result {
    const next: Act | undefined = this.steps[step];
    const acts = this.acts.slice(0, next ? this.acts.indexOf(next) : undefined);
    const method = next?.note?.method ?? this.method;
    // An act only ever follows the same earlier ones, so the last stands for them all.
    const found =
      this.kept.find((one) => one.acts.at(-1) === acts.at(-1) && sameMethod(one.method, method)) ??
      new Result(this.problem, acts, method);
    this.kept = [found, ...this.kept.filter((one) => one !== found)].slice(0, RESULTS_KEPT);
    return found;
  }

  /** How things stand now, and why `row` would be asked. */
  note(row?: number): StepNote {
    const now = this.result();
    const before = now.step ? this.result(now.step - 1) : null;
    const flipped = (one: number) =>
      now.predicted[one] !== before?.predicted[one] && !now.answers.has(one);
    return {
      method: this.method,
      answers: now.read.size,
      reached: now.shareReached,
      accuracy: now.accuracy,
      flips: before && count(now.graph.n, flipped),
      standing: row === undefined ? "" : standingOf(now.belief, row),
    };
  }

  tell(rows: number[], number: number, bulk = false): void {
    const note = this.note(rows.find((row) => row === this.result().query) ?? rows[0]);
    this.log({ kind: "answer", rows, classes: rows.map(() => number), note, bulk });
  }

  skip(row: number): void {
    this.log({ kind: "skip", rows: [row], classes: [], note: null, bulk: false });
  }

  undo(): void {
    if (this.canUndo) this.undone.push(...this.acts.splice(-1));
  }

  redo(): void {
    this.acts.push(...this.undone.splice(-1));
  }

  private log(act: Act): void {
    this.acts.push(act);
    this.undone = [];
  }
}

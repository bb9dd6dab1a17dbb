/**
 * A student's run as the moves that made it, and those as text for a link.
 *
 * A move is a letter and some numbers: "a1,o~40,g12" answers the query with class 1, lets the oracle
 * answer 40 times, and goes back to step 12.
 */

import type { Live, Method } from "../link/protocol";
import { History } from "./history";
import { type Run, USUAL } from "./run";
import { Session } from "./session";

const MOST_MOVES = 5000;
const MOST_T = 1000;

function below(limit: number, value: number): number {
  if (!Number.isInteger(value) || value < 0 || value >= limit) throw new RangeError(`${value}`);
  return value;
}

const runAt = ({ runs }: Session, place: number): Run => runs[below(runs.length, place)];
const rowOf = (session: Session, row = session.query ?? -1) =>
  below(session.problem.pool.length, row);

export const numbersOf = ({ random, graph, t, sigma2, adapt }: Method) => [
  random,
  graph,
  t,
  sigma2,
  adapt,
];

function methodOf({ problem }: Session, [random, graph, t, sigma2, adapt]: number[]): Method {
  if (!(sigma2 >= 0)) throw new RangeError(`${sigma2}`);
  const checked = { graph: below(problem.graphs.length, graph), t: below(MOST_T, t) };
  return { random: below(2, random), ...checked, sigma2, adapt: below(3, adapt) };
}

const MOVES = {
  /** Answer these rows, or else the query. */
  a: (s, number, ...rows) =>
    s.tell(
      rows.length ? rows.map((row) => rowOf(s, row)) : [rowOf(s)],
      below(s.problem.classes.length, number),
    ),
  /** Label these rows in bulk, as the lasso does. */
  z: (s, number, ...rows) =>
    s.tell(
      rows.map((row) => rowOf(s, row)),
      below(s.problem.classes.length, number),
      true,
    ),
  /** Skip. */
  s: (s, row) => s.skip(rowOf(s, row)),
  u: (s) => s.undo(),
  r: (s) => s.redo(),
  /** The oracle answers. */
  o: (s, row) => s.simulate(row === undefined ? row : rowOf(s, row)),
  /** Another method. */
  m: (s, place, ...method) => s.use(runAt(s, place), methodOf(s, method)),
  /** The method that a new run starts with, which is nothing to undo. */
  i: (s, place, ...method) => {
    s.use(runAt(s, place), methodOf(s, method));
    s.history = new History();
  },
  /** Branch. */
  b: (s, place, ...method) =>
    s.branch(runAt(s, place), method.length ? methodOf(s, method) : undefined),
  /** Close a branch. */
  c: (s, place) => s.close(runAt(s, place)),
  /** Bring a closed branch back. */
  k: (s) => s.reopen(),
  /** Let it ask. */
  l: (s, place) => s.setLead(runAt(s, place)),
  /** Who asks: one for all, or each for itself. */
  w: (s, race) => {
    s.mode = race ? "race" : "shared";
  },
  /** A new run on one of the problems, in a game or with so many racers. */
  n: (s, problem, racers) => {
    const roles = below(5, racers) ? Array(racers).fill("plain") : ["player", "plain"];
    const runs = roles.map((role) => ({ role, method: USUAL, acts: [] }));
    s.start(
      s.live.problems[below(s.live.problems.length, problem)],
      runs,
      racers ? "race" : "game",
    );
  },
  /** Go to a step, or to the present. */
  g: (s, step) => s.seek(step === undefined ? null : below(Infinity, step)),
  /** View a layer. */
  v: (s, place) => {
    s.layer = s.live.blank.layers[below(s.live.blank.layers.length, place)].name;
  },
} satisfies Record<string, (session: Session, ...numbers: number[]) => unknown>;

type Letter = keyof typeof MOVES;
const spelled = (letter: string, numbers: number[]) => letter + numbers.join("_");

export class Moves {
  readonly session: Session;
  private made: string[] = [];
  /** The step on show after the last move, unless that was the present. */
  private viewed: number | null = null;

  /** Throws if the `text` is no run on this page. */
  constructor(live: Live, text = "") {
    this.session = new Session(live);
    const moves = text
      .split(",")
      .filter(Boolean)
      .map((move) => move.split("~"));
    below(
      MOST_MOVES + 1,
      moves.reduce((sum, [, times = 1]) => sum + below(Infinity, +times), 0),
    );
    for (const [move, times = 1] of moves) {
      const numbers = move.slice(1).split("_").filter(Boolean).map(Number);
      for (let left = +times; left > 0; left--) this.make(move[0] as Letter, ...numbers);
    }
  }

  /** Returns what there is to tell the student, if anything. */
  make(letter: Letter, ...numbers: number[]): unknown {
    const [seeking, runs] = [this.seeking(), this.session.runs];
    const move: (session: Session, ...numbers: number[]) => unknown = MOVES[letter];
    const said = move(this.session, ...numbers);
    if (letter === "g" || letter === "v") return; // `text` adds the last of each
    if (letter === "n") this.made = [];
    else this.made.push(...seeking);
    // A slider passes through many values, of which only the last counts.
    const slid = letter === "m" && runs === this.session.runs && this.session.history.joined;
    if (slid && this.made.at(-1)?.startsWith(`m${numbers[0]}_`)) this.made.pop();
    this.made.push(spelled(letter, numbers));
    this.viewed = this.session.inPast ? this.session.step : null;
    return said;
  }

  /** Null if the run is too long for a link. */
  get text(): string | null {
    const { live, layer } = this.session;
    const place = live.blank.layers.findIndex(({ name }) => name === layer);
    const moves = [...this.made, ...this.seeking(), ...(layer === live.layer ? [] : [`v${place}`])];
    if (moves.length > MOST_MOVES) return null;
    const groups: [string, number][] = [];
    for (const move of moves) {
      const last = groups.at(-1);
      if (last?.[0] === move) last[1]++;
      else groups.push([move, 1]);
    }
    return groups.map(([move, times]) => (times > 1 ? `${move}~${times}` : move)).join();
  }

  private seeking(): string[] {
    const step = this.session.inPast ? this.session.step : null;
    return step === this.viewed ? [] : [`g${step ?? ""}`];
  }
}

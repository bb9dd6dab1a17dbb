/** The learners side by side, and the moves that change them: laal_widgets/session, in small. */

import type { Live, LiveProblem, LiveRun, Method, Replayed } from "../link/protocol";
import { History } from "./history";
import { type Result, Run, USUAL } from "./run";

const MOST_MAPS = 4;
const PAST = "The past can't be changed. Go to the last step, or branch from here.";

export class Session {
  problem!: LiveProblem;
  runs!: Run[];
  lead!: Run;
  mode!: Live["mode"];
  /** Goes up when the data or the lead changes. */
  version = 0;
  layer: string;
  selected: number | null = null;
  selection: Uint32Array = new Uint32Array();
  playing = false;
  pace: number;
  closed: Run[] = [];
  history = new History();
  private viewing: number | null = null;

  constructor(readonly live: Live) {
    this.layer = live.blank.layers.some(({ name }) => name === live.layer)
      ? live.layer
      : live.blank.layer;
    this.pace = live.blank.pace;
    this.start(live.problems[0], live.runs, live.mode, live.lead);
  }

  start(problem: LiveProblem, runs: LiveRun[], mode: Live["mode"], lead = 0): void {
    [this.problem, this.mode, this.closed, this.selected] = [problem, mode, [], null];
    this.selection = new Uint32Array();
    this.history = new History();
    this.runs = runs.map((run) => new Run(problem, run));
    this.setLead(this.runs[lead]);
    this.seek(null);
  }

  get step(): number {
    return this.viewing ?? this.lead.steps.length;
  }

  get inPast(): boolean {
    return this.viewing !== null;
  }

  get hasBranch(): boolean {
    return this.runs.some(({ role }) => role === "branch");
  }

  /** A branch and its origin never share a move. */
  get told(): Run[] {
    return this.lead.role === "branch"
      ? [this.lead]
      : this.runs.filter(({ role }) => role !== "branch");
  }

  get query(): number | null {
    return this.lead.role === "player" ? null : this.result(this.lead).query;
  }

  get canSimulate(): boolean {
    return this.problem.oracle !== null && this.lead.role !== "player";
  }

  get canUndo(): boolean {
    return !this.inPast && (this.lead.canUndo || this.history.canUndo);
  }

  get canRedo(): boolean {
    return !this.inPast && (this.lead.canRedo || this.history.canRedo);
  }

  /** Whether the next answer goes to every run that is told or, in the past, went there. */
  get asksForAll(): boolean {
    if (!this.inPast) return this.mode === "shared";
    return (
      new Set(this.told.flatMap(({ steps }) => steps[this.step]?.rows.join() ?? [])).size === 1
    );
  }

  /** How many of the first run's steps are the recording's. */
  get stepsAsRecorded(): number {
    const { steps } = this.runs[0];
    const departure = steps.findIndex(({ rows, classes }, step) => {
      const recorded = this.live.script[step];
      return `${rows};${classes}` !== `${recorded?.rows};${recorded?.classes}`;
    });
    return departure < 0 ? steps.length : departure;
  }

  /** The recorded runs, while they had the answers that are on show. */
  get replayed(): Replayed[] {
    const { replayed, problems } = this.live;
    const follows =
      this.problem === problems[0] && this.result(this.runs[0]).step <= this.stepsAsRecorded;
    return follows ? replayed.slice(0, MOST_MAPS - this.runs.length) : [];
  }

  /** A run's result at the step on show. */
  result(run: Run): Result {
    const inStep = this.inPast || run.role === "branch" || this.lead.role === "branch";
    return run.result(inStep ? this.step : undefined);
  }

  /** Whose query a run's map rings. Its own would be a question never put. */
  asker(run: Run): Run {
    return this.told.includes(run) && this.asksForAll ? this.lead : run;
  }

  seek(step: number | null): void {
    this.viewing = step === null || step >= this.lead.steps.length ? null : Math.max(step, 0);
    this.playing = false;
  }

  setLead(run: Run): void {
    const step = this.viewing;
    this.lead = run;
    this.version++;
    this.seek(step);
  }

  /** In the past, an answer starts a branch. */
  tell(rows: number[], number: number, bulk = false): void {
    const { read } = this.result(this.lead);
    if (rows.includes(this.selected ?? -1)) this.selected = null;
    // A key that was pressed twice adds no second step for undo to take back.
    if (rows.every((row) => read.get(row) === number)) return;
    if (this.inPast) this.branch(this.lead);
    this.forEachTold((run) => run.tell(rows, number, bulk));
  }

  skip(row: number): void {
    if (!this.lead.result().skipped.has(row)) this.forEachTold((run) => run.skip(row));
    if (this.selected === row) this.selected = null;
  }

  /** Returns a sentence, unless the card shows what happened. */
  undo(): string | null {
    if (this.inPast) throw new Error(PAST);
    if (!this.canUndo) return "There is nothing to undo.";
    if (this.history.canUndo) return this.history.undo();
    this.forEachTold((run) => run.undo());
    return null;
  }

  redo(): string | null {
    if (this.inPast) throw new Error(PAST);
    if (!this.canRedo) return "There is nothing to redo.";
    if (this.history.canRedo) return this.history.redo();
    this.forEachTold((run) => run.redo());
    return null;
  }

  /** One answer from the simulated oracle: in a game, for the row that the person `picked`. */
  simulate(picked?: number): void {
    const { oracle } = this.problem;
    if (!oracle) throw new Error("There is no simulated oracle without the true labels.");
    if (
      this.lead.role === "player" &&
      (picked === undefined || this.lead.result().answers.has(picked))
    ) {
      throw new Error("Pick a point that has no answer yet.");
    }
    const { playing, told } = this;
    const rows = told.map((run) =>
      run.role === "player" ? picked : this.asker(run).result().query,
    );
    this.forEachTold((run) => {
      const row = rows[told.indexOf(run)] ?? null;
      if (row === null) return;
      if (oracle[row] < 0) run.skip(row);
      else run.tell([row], oracle[row]);
    });
    this.playing = playing && this.query !== null;
  }

  /** In the past, another method starts a branch. Beside one, the original stays as it is. */
  use(run: Run, method: Method): void {
    if (this.hasBranch && run.role !== "branch") {
      throw new Error("That is the original run. Change a branch, or close them.");
    }
    if (this.inPast) {
      this.branch(run, method);
      return;
    }
    const settings = ["graph", "t", "sigma2", "adapt"] as const;
    const changed = settings.filter((name) => method[name] !== run.method[name]);
    const isTuned = method.random === run.method.random && changed.length < 2;
    const restorer = () => {
      const methods = this.runs.map((one) => [one, one.method] as const);
      return () => {
        for (const [one, then] of methods) one.method = then;
      };
    };
    const undo = restorer();
    run.method = method;
    // In a game both sides keep one classifier, or it would be no contest of the questions.
    if (this.mode === "game") this.runs[0].method = { ...method, random: USUAL.random };
    const name = `the change of ${isTuned ? "setting" : "strategy"}`;
    const control = isTuned ? `${run.id} ${changed}` : undefined;
    this.history.add({ name, undo, redo: restorer(), control }, this.runs);
  }

  branch(origin: Run, method?: Method): void {
    const then = this.result(origin);
    const branch = new Run(this.problem, {
      role: "branch",
      method: method ?? then.method,
      acts: then.acts,
    });
    this.openAsDeed(branch);
  }

  close(run: Run): void {
    if (run.role !== "branch") return;
    this.shut(run);
    const [undo, redo] = [() => this.open(run), () => this.shut(run)];
    this.history.add({ name: "the closing of the branch", undo, redo }, [...this.runs, run]);
  }

  reopen(): void {
    const last = this.closed.at(-1);
    if (last) this.openAsDeed(last);
  }

  private openAsDeed(run: Run): void {
    this.open(run);
    const [undo, redo] = [() => this.shut(run), () => this.open(run)];
    this.history.add({ name: "the opening of the branch", undo, redo }, this.runs);
  }

  private shut(run: Run): void {
    this.runs = this.runs.filter((other) => other !== run);
    this.closed.push(run);
    this.setLead(this.lead === run ? this.runs[0] : this.lead);
    this.seek(null);
  }

  private open(branch: Run): void {
    if (this.runs.length >= MOST_MAPS) {
      throw new Error(`At most ${MOST_MAPS} maps fit side by side. Close a branch first.`);
    }
    this.runs = [...this.runs, branch];
    this.closed = this.closed.filter((other) => other !== branch);
    this.setLead(branch);
    this.seek(null);
  }

  private forEachTold(change: (run: Run) => void): void {
    if (this.inPast) throw new Error(PAST);
    this.playing = false;
    this.told.forEach(change);
  }
}

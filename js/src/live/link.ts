/** Stands in for the kernel in a live page: it takes the same requests, and runs LAAL itself. */

import type { Link, Request } from "../link/client";
import type { Changes, Live, Message, Method } from "../link/protocol";
import { unpackMask } from "../link/wire";
import { chartOf } from "./charts";
import * as explaining from "./explaining";
import { edgeList } from "./graph";
import { Maps } from "./maps";
import { Moves, numbersOf } from "./moves";
import { type Result, USUAL } from "./run";
import type { Session } from "./session";
import { graphsByK, statusOf } from "./status";

// Fast play still leaves the browser time to paint, and to hear the person.
const LEAST_PAUSE_MILLISECONDS = 16;
const NEEDS_JUPYTER = "That needs the notebook: this page runs without Python.";

export class LiveLink implements Link {
  private moves: Moves;
  private notices: string[] = [];
  private maps = new Maps();
  private sent: Partial<Message> = {};
  private timer: ReturnType<typeof setTimeout> | undefined;
  private receive: (message: Partial<Message>) => void = () => {};

  constructor(private readonly live: Live) {
    this.moves = new Moves(live);
  }

  /** The student's run, for a link. Null if it is too long. */
  get text(): string | null {
    return this.moves.text;
  }

  private get session(): Session {
    return this.moves.session;
  }

  /** Start again, and make the moves in `text`. Null stands for a link to another page. */
  open(text: string | null): void {
    this.notices = [];
    try {
      if (text === null) throw new RangeError();
      this.moves = new Moves(this.live, text);
    } catch {
      this.moves = new Moves(this.live);
      this.notices = [
        "That link is damaged, or was made for another page, so this one starts afresh.",
      ];
    }
    this.receive(this.news());
  }

  send(request: Request): void {
    queueMicrotask(() => {
      const reply: Message["reply"] = { id: request.id, result: null, error: null };
      let changed = true;
      try {
        const found = this.look(request);
        changed = found === undefined;
        reply.result = (changed ? this.act(request) : found) ?? null;
      } catch (error) {
        reply.error = (error as Error).message;
      }
      this.receive({ ...(changed && this.news()), reply });
    });
  }

  listen(receive: (message: Partial<Message>) => void): () => void {
    this.receive = receive;
    return () => clearTimeout(this.timer);
  }

  private news(): Partial<Message> {
    const { session, sent } = this;
    const whole = {
      constants: this.live.constants,
      layout: session.problem.layout,
      selection: session.selection,
    };
    const fresh = Object.entries(whole).filter(
      ([name, value]) => sent[name as keyof Message] !== value,
    );
    this.sent = whole;
    clearTimeout(this.timer);
    if (session.playing) {
      this.timer = setTimeout(
        () => this.play(),
        Math.max(1000 * session.pace, LEAST_PAUSE_MILLISECONDS),
      );
    }
    return {
      ...Object.fromEntries(fresh),
      status: statusOf(session, this.notices),
      maps: this.maps.updates(session),
    };
  }

  /** Through the past, and in the present by the oracle. A replay stops at the present. */
  private play(): void {
    const { session } = this;
    if (session.inPast) {
      session.seek(session.step + 1);
      session.playing = session.inPast;
    } else if (session.canSimulate) this.moves.make("o");
    else session.playing = false;
    this.receive(this.news());
  }

  /** Undefined if the request is no mere question. A recorded or closed run has no answers. */
  private look({ action, args }: Request): unknown {
    const { session, live } = this;
    const of = (track: number, answer: (result: Result) => unknown) => {
      const run = session.runs.find(({ id }) => id === track);
      return run ? answer(session.result(run)) : null;
    };
    switch (action) {
      case "seen":
        return null;
      case "chart":
        return chartOf(session, args.track, args.name);
      case "borders":
        return session.problem.borders;
      case "edges":
        return of(args.track, ({ graph }) => edgeList(graph, graph.weights));
      case "pieces":
        return of(args.track, explaining.pieces);
      case "strip":
        return of(args.track, (result) => explaining.strip(live, result));
      case "stage":
        return of(args.track, (result) => explaining.stage(live, result, args.place));
      case "hover":
        return of(args.track, (result) => explaining.hover(result, args.row));
      case "inspect":
        return of(args.track, (result) => explaining.inspect(result, args.row));
      case "selection": {
        const { read, predicted, problem } = session.result(session.lead);
        const rows = session.selection.filter((row) => !read.has(row));
        const tally = problem.classes.map(({ id }, number) => ({
          id,
          rows: rows.filter((row) => predicted[row] === number).length,
        }));
        return { unanswered: rows.length, predicted: tally, entries: [] };
      }
    }
  }

  private act({ action, args }: Request): unknown {
    const { session, moves } = this;
    switch (action) {
      case "hello":
        [this.maps, this.sent] = [new Maps(), {}];
        return;
      case "answer":
        for (const [row, choice] of args.answers) {
          moves.make("a", this.classNumber(choice), ...(row === session.query ? [] : [row]));
        }
        return;
      case "answer_selection": {
        const { read } = session.result(session.lead);
        const rows = session.selection.filter((row) => !read.has(row));
        if (rows.length) moves.make("z", this.classNumber(args.choice), ...rows);
        session.selection = new Uint32Array();
        return;
      }
      case "skip":
        return moves.make("s", ...(args.row === session.query ? [] : [args.row]));
      case "take_back":
      case "undo":
        return moves.make("u");
      case "redo":
        return moves.make("r");
      case "simulate":
        return moves.make("o", ...(args.row == null ? [] : [args.row]));
      case "set_lead":
        return moves.make("l", this.placeOf(args.track));
      case "set_mode":
        return moves.make("w", +(args.mode === "race"));
      case "set_strategy":
        return moves.make("m", this.placeOf(args.track), ...this.listed(args.name));
      case "tune":
        return this.tune(args);
      case "branch":
        return moves.make(
          "b",
          this.placeOf(args.track),
          ...(args.name ? this.listed(args.name) : []),
        );
      case "close_branch":
        return moves.make("c", this.placeOf(args.track));
      case "reopen_branch":
        return moves.make("k");
      case "change_setup":
        return this.restart(args);
      default:
        return this.steer({ action, args } as Request);
    }
  }

  /** Changes to what is shown, which are no moves. */
  private steer({ action, args }: Request): unknown {
    const { session } = this;
    switch (action) {
      case "seek":
        return session.seek(args.step);
      case "seek_by":
        return session.seek(session.step + args.steps);
      case "play":
        [session.playing, session.pace] = [args.playing, args.pace ?? session.pace];
        if (args.playing) session.selected = null;
        return;
      case "select":
        session.selected = args.row;
        session.playing &&= args.row === null;
        return;
      case "select_rows":
        session.selection = unpackMask(args.mask);
        if (session.selection.length) [session.selected, session.playing] = [null, false];
        return;
      case "set_layer":
        session.layer = args.layer;
        return;
      case "next_wrong": {
        const wrong = explaining.mistakes(session.result(session.runs[this.placeOf(args.track)]));
        session.selected =
          wrong[(wrong.indexOf(session.selected ?? -1) + 1) % wrong.length] ?? null;
        session.playing = false;
        return wrong.length;
      }
      default:
        throw new Error(NEEDS_JUPYTER);
    }
  }

  private tune({ track, name, value }: Changes["tune"]["args"]): void {
    const { session } = this;
    const place = this.placeOf(track);
    const setting = name === "k" ? { graph: graphsByK(session)[value] } : { [name]: value };
    this.moves.make("m", place, ...numbersOf({ ...session.runs[place].method, ...setting }));
  }

  /** The playground starts afresh, and keeps the methods as they were tuned. */
  private restart({ preset, racers, game }: Changes["change_setup"]["args"]): void {
    const { session, live } = this;
    const problem = preset
      ? live.problems.findLastIndex(({ playground }) => playground?.preset === preset)
      : live.problems.indexOf(session.problem);
    const kept = session.runs
      .filter(({ role }) => role === "plain")
      .map(({ method }): Method => ({ ...method, graph: preset ? USUAL.graph : method.graph }));
    const playing = game || (!racers && session.mode === "game");
    const methods = game
      ? [USUAL]
      : [...kept, { ...USUAL, random: 1 - kept[0].random }].slice(0, racers ?? kept.length);
    this.moves.make("n", problem, playing ? 0 : methods.length);
    methods.slice(0, playing ? 1 : undefined).forEach((method, place) => {
      if (`${numbersOf(method)}` !== `${numbersOf(USUAL)}`)
        this.moves.make("i", place + +playing, ...numbersOf(method));
    });
  }

  private listed(name: string): number[] {
    return numbersOf({ ...USUAL, random: +(name === "random") });
  }

  private placeOf(track: number): number {
    const place = this.session.runs.findIndex(({ id }) => id === track);
    if (place < 0) throw new Error("That map is a recording: AMS needs Python to go on.");
    return place;
  }

  private classNumber(choice: number | string): number {
    const number = this.session.problem.classes.findIndex(({ id, name }) =>
      typeof choice === "string" ? name === choice.trim() : id === choice,
    );
    if (number < 0) throw new Error("This page can't add a class. Choose one of those on offer.");
    return number;
  }
}

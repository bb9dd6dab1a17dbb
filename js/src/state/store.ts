/** One session as this page knows it. All its parts and views share one store, and one link. */

import { Client, type Link } from "../link/client";
import type {
  Card,
  Changes,
  ClassInfo,
  Constants,
  Layout,
  Lookups,
  Message,
  Options,
  Status,
} from "../link/protocol";
import { packRows } from "../link/wire";
import { Camera } from "../map/camera";
import { Typing } from "../typing/machine";
import { type Choice, type Naming, withNamings } from "./classes";
import { Desk, NO_ROWS, type Subject } from "./desk";
import { type Painted, patched } from "./shades";
import { classOf, inPast, leadOf } from "./status";

/** What the person is doing that every part must know, and the kernel needn't. */
export interface Shared {
  lasso: boolean;
  /** Whether the true borders are drawn. Null until the person has chosen. */
  borders: boolean | null;
  /** Rows that a search found; the rest are dimmed. */
  found: Uint8Array | null;
  /** The one class that stays undimmed. */
  only: number | null;
  /** The same for a cause of errors, under that layer. */
  cause: string | null;
  /** These two take the layer's place on one map. */
  stage: { track: number; place: number } | null;
  trial: { track: number; name: string; value: number } | null;
  spotlight: { track: number; row: number; neighbours: number[]; causes: number[] } | null;
  /** Corrections in Batch that are not given yet, by row. */
  drafts: Record<number, number | null>;
  /** What is typed in the tools' boxes, by box. It outlives a tool that a blind check closes. */
  texts: Record<string, string>;
  /** The last change to the answers failed. */
  unsaved: boolean;
  silent: boolean;
  /** The kernel has restarted or is out of reach, so nothing more is sent to it. */
  gone: boolean;
  /** Why the last key did nothing, and how many keys in a row that has been said of. */
  remark: { text: string; times: number } | null;
  error: string | null;
  note: string | null;
  dismissed: string[];
}

/** A widget on the page that shows this session. */
export interface Viewer {
  link: Link;
  part: Options["part"];
  root?: HTMLElement;
  redraw(): void;
}

const MENTION_MILLISECONDS = 6000;
const REMARK_MILLISECONDS = 4000;
/** After one of these, the card on screen is not the one that the person wants to answer. */
const REPLACE_THE_CARD: (keyof Changes)[] = [
  "answer_selection",
  "undo",
  "take_back",
  "redo",
  "seek",
  "seek_by",
  "set_lead",
  "branch",
  "try_remedy",
  "close_branch",
  "reopen_branch",
  "change_setup",
  "end_audit",
];
const OF_THE_DATA = {
  found: null,
  only: null,
  cause: null,
  stage: null,
  trial: null,
  spotlight: null,
};

export class Store {
  status: Status | null = null;
  layout: Layout | null = null;
  constants: Constants | null = null;
  readonly maps = new Map<number, Painted>();
  shared: Shared = {
    ...OF_THE_DATA,
    lasso: false,
    borders: null,
    drafts: {},
    texts: {},
    unsaved: false,
    silent: false,
    gone: false,
    remark: null,
    error: null,
    note: null,
    dismissed: [],
  };
  /** Changes to the answers that the kernel hasn't confirmed. */
  saving = 0;
  /** How many it has confirmed. */
  saved = 0;
  readonly camera = new Camera();
  readonly desk = new Desk((row) => this.edit("hold", { row }));
  readonly typing: Typing = new Typing(this);
  readonly viewers = new Set<Viewer>();
  private readonly namings = new Set<Naming>();
  private selecting = 0;
  private link: Link | undefined;
  private simulating: Promise<void> | null = null;
  private readonly steering = new Map<string, object | null>();
  private readonly client = new Client({
    onMessage: (message) => this.take(message),
    onSilence: (silent) => silent !== this.shared.silent && this.set({ silent }),
    onGone: () => {
      this.desk.forgetUpcoming();
      this.set({ gone: true });
      this.hello();
    },
  });

  /** Returns the way to leave, which says whether any view is left. */
  join(viewer: Viewer): () => boolean {
    this.viewers.add(viewer);
    // A view that is new may be the only one whose widget is still open in the kernel.
    if (!this.link || this.shared.silent || this.shared.gone) this.connect(viewer.link);
    this.redraw();
    return () => {
      this.viewers.delete(viewer);
      if (this.link === viewer.link) this.connect([...this.viewers].at(-1)?.link);
      this.redraw();
      return this.viewers.size > 0;
    };
  }

  set(changes: Partial<Shared>): void {
    this.shared = { ...this.shared, ...changes };
    this.redraw();
  }

  /** A note that needs no dismissing. */
  mention(note: string): void {
    this.set({ note });
    setTimeout(() => this.shared.note === note && this.set({ note: null }), MENTION_MILLISECONDS);
  }

  /** A line on the card, about a key. A later key that works doesn't cut it short. */
  remark(text: string): void {
    const last = this.shared.remark;
    const remark = { text, times: last?.text === text ? last.times + 1 : 1 };
    this.set({ remark });
    setTimeout(
      () => this.shared.remark === remark && this.set({ remark: null }),
      REMARK_MILLISECONDS,
    );
    if (this.shared.gone) this.hello();
  }

  get card(): Card | null {
    return this.status && this.desk.card(this.status);
  }

  get selection(): Uint32Array {
    return this.desk.pinned?.rows ?? this.desk.selection;
  }

  get subject(): Subject | null {
    return this.status && this.desk.subject(this.status);
  }

  /** The lead's. A class is among them from the moment that it is made. */
  get classes(): ClassInfo[] {
    return this.status ? withNamings(leadOf(this.status).classes, this.namings) : [];
  }

  /** Resolves to whether it was done. If it wasn't, the widget says why. */
  change<Name extends keyof Changes>(
    action: Name,
    args: Changes[Name]["args"],
    settled: (done: boolean) => void = () => {},
    replacesCard = REPLACE_THE_CARD.includes(action),
  ): Promise<boolean> {
    if (this.shared.gone) {
      settled(false);
      this.remark("Not done: the kernel has gone.");
      return Promise.resolve(false);
    }
    if (replacesCard) {
      this.desk.replacing++;
      this.typing.clear();
      this.redraw();
    }
    return new Promise((resolve) =>
      this.client.request(action, args, true, ({ error, result }) => {
        if (typeof result === "string") {
          if (action === "undo" || action === "redo") this.remark(result);
          else this.set({ note: result });
        }
        if (replacesCard) this.desk.replacing--;
        settled(!error);
        this.set(error ? { error } : {});
        resolve(!error);
      }),
    );
  }

  /** A change to the log of answers. `naming` is the class that it makes or renames. */
  edit<Name extends keyof Changes>(
    action: Name,
    args: Changes[Name]["args"],
    naming?: Naming,
  ): Promise<boolean> {
    const stored = action !== "hold";
    if (!["answer", "skip", "hold"].includes(action)) this.desk.forgetUpcoming();
    if (naming) this.namings.add(naming);
    this.desk.sent();
    this.saving += +stored;
    this.set(stored ? { error: null, note: null } : {});
    return this.change(action, args, (done) => {
      if (naming) this.namings.delete(naming);
      this.desk.confirmed();
      if (!stored) return;
      this.saving--;
      this.saved += +done;
      this.set({ unsaved: !done });
    });
  }

  /** For sliders: while one request is on its way, only the newest of the next is kept. */
  async steer<Name extends keyof Changes>(action: Name, args: Changes[Name]["args"]) {
    const busy = this.steering.has(action);
    this.steering.set(action, args);
    if (busy) return;
    for (let next = this.steering.get(action); next; next = this.steering.get(action)) {
      this.steering.set(action, null);
      await this.change(action, next as typeof args);
    }
    this.steering.delete(action);
  }

  /** Undefined if it failed or was dropped. A failure is shown if it still `matters`. */
  look<Name extends keyof Lookups>(
    action: Name,
    args: Lookups[Name]["args"],
    matters = () => true,
  ): Promise<NonNullable<Lookups[Name]["result"]> | undefined> {
    return new Promise((resolve) =>
      this.client.request(action, args, false, ({ error, result }) => {
        if (error && matters()) this.set({ error });
        resolve((result as Lookups[Name]["result"]) ?? undefined);
      }),
    );
  }

  /** Keys and the card's buttons come through `typing`, which knows whether they may. */
  answer(subject: Subject, chosen: Choice): void {
    const { status } = this;
    if (!status) return;
    const { card, rows, version, step } = subject;
    const choice = this.asKernelKnows(chosen);
    const naming = typeof choice === "string" ? { id: null, name: choice } : undefined;
    if (!card) {
      if (rows !== this.desk.selection) this.selectRows(rows);
      this.edit("answer_selection", { choice, may_branch: true }, naming);
      return;
    }
    const shown_next = this.desk.moveOn(status, card, typeof choice === "number" ? choice : null);
    const answers: [number, Choice][] = [[card.row, choice]];
    this.edit("answer", { answers, version, step, may_branch: true, shown_next }, naming);
  }

  /** Answers from a list, in which each row is beside its class. */
  async answerRows(chosen: [number, number][]) {
    const { status } = this;
    if (!status) return false;
    const answers = chosen.map(([row, id]): [number, Choice] => [row, this.asKernelKnows(id)]);
    const [version, step] = [status.version, inPast(status) ? status.step : null];
    return this.edit("answer", { answers, version, step, may_branch: true });
  }

  /** Undo an answer that was just given, and bring back what it was given to. */
  takeBack({ card, rows, chosen }: Subject, id: number): void {
    if (!card) this.selectRows(rows);
    // Repeating a row's answer makes no step.
    if (card?.answer !== id) this.edit("take_back", { row: card?.row ?? null });
    if (card && chosen) this.change("select", { row: card.row });
  }

  /** One answer from the simulated oracle: in a game, for the row that the person picked. */
  simulate(row: number | null = null): void {
    const done = this.look("simulate", { row }).then(() => {
      if (this.simulating === done) this.simulating = null;
    });
    this.simulating = done;
  }

  /** A simulated answer waits for the model, and an undo must not overtake it. */
  undo(): void {
    if (this.simulating) this.simulating.then(() => this.edit("undo", {}));
    else this.edit("undo", {});
  }

  skip(card: Card): void {
    const shown_next = this.status && this.desk.moveOn(this.status, card, null);
    this.edit("skip", { row: card.row, shown_next });
  }

  select(row: number | null): void {
    const { status, card, desk } = this;
    const stays = !desk.replacing && (row === null ? !status?.selected : row === card?.row);
    if (this.selection.length) this.selectRows(NO_ROWS);
    this.change("select", { row }, undefined, !stays);
  }

  /** It shows at once, so that the next key is for these rows even if the kernel is busy. */
  selectRows(rows: Uint32Array): void {
    this.desk.selection = rows;
    this.selecting++;
    this.typing.clear();
    this.change("select_rows", { mask: packRows(rows) }, () => this.selecting--);
    this.redraw();
  }

  redraw(): void {
    if (this.status) this.desk.look(this.status, performance.now());
    for (const viewer of this.viewers) viewer.redraw();
  }

  /** A class that is still on its way has no id in the kernel, and goes by its name. */
  private asKernelKnows(choice: Choice): Choice {
    if (this.status && classOf(leadOf(this.status), choice as number)) return choice;
    return this.classes.find(({ id }) => id === choice)?.name ?? choice;
  }

  /** Ask for the whole state. A kernel that seemed gone and replies brings the widget back. */
  private hello(): void {
    this.client.request("hello", {}, true, ({ error }) => error && this.set({ error }));
  }

  private connect(link: Link | undefined): void {
    this.link = link;
    this.client.connect(link ?? null);
    if (link) this.hello();
  }

  private take({ constants, layout, status, maps, selection, upcoming }: Partial<Message>): void {
    this.constants = constants ?? this.constants;
    this.layout = layout ?? this.layout;
    if (selection && !this.selecting) this.desk.selection = selection;
    if (this.shared.gone) this.set({ gone: false });
    if (status) this.takeStatus(status);
    if (upcoming) this.desk.upcoming = upcoming;
    for (const update of maps ?? []) {
      const painted = patched(this.maps.get(update.track), update);
      if (painted) this.maps.set(update.track, painted);
      else if (this.constants) this.steer("hello", {});
    }
    if (status || maps) this.redraw();
  }

  private takeStatus(status: Status): void {
    const before = this.status ?? status;
    const isShown = (id: number) => status.tracks.some((track) => track.id === id);
    this.status = status;
    for (const id of this.maps.keys()) if (!isShown(id)) this.maps.delete(id);
    if (!isShown(before.tracks[0].id)) this.camera.reset();
    this.desk.take(before, status);
    if (status.playing && (status.step !== before.step || !before.playing)) {
      this.look("seen", { step: status.step }, () => false);
    }
    if (!isShown(before.tracks[0].id) || before.blind !== status.blind) this.set(OF_THE_DATA);
    const replaced = this.shared.stage ?? this.shared.trial;
    const [then, now] = [before, status].map((one) =>
      one.tracks.find(({ id }) => id === replaced?.track),
    );
    if (replaced && (before.layer !== status.layer || then?.strategy !== now?.strategy || !now)) {
      this.set({ stage: null, trial: null });
    }
  }
}

/** One session as this page knows it. All its parts and views share one store, and one link. */

import { Client, type Link } from "../link/client";
import type { Card, Changes, Constants, Layout, Lookups, Message, Status } from "../link/protocol";
import { Camera } from "../map/camera";
import { Desk } from "./desk";
import { type Painted, patched } from "./shades";
import { canAnswer, inPast } from "./status";

/** What the person is doing that every part must know, and the kernel needn't. */
export interface Shared {
  lasso: boolean;
  borders: boolean;
  /** Rows that a search found; the rest are dimmed. */
  found: Uint8Array | null;
  /** The one class that stays undimmed. */
  only: number | null;
  /** These two take the layer's place on one map. */
  stage: { track: number; place: number } | null;
  trial: { track: number; name: string; value: number } | null;
  spotlight: { track: number; row: number; neighbours: number[]; causes: number[] } | null;
  /** Corrections in Batch that are not given yet, by row. */
  drafts: Record<number, number | null>;
  /** The last change to the answers failed. */
  unsaved: boolean;
  silent: boolean;
  error: string | null;
  note: string | null;
  dismissed: string[];
}

const MENTION_MILLISECONDS = 6000;
const OF_THE_DATA = { found: null, only: null, stage: null, trial: null, spotlight: null };

export class Store {
  status: Status | null = null;
  layout: Layout | null = null;
  constants: Constants | null = null;
  selection: Uint32Array = new Uint32Array();
  readonly maps = new Map<number, Painted>();
  shared: Shared = {
    ...OF_THE_DATA,
    lasso: false,
    borders: true,
    drafts: {},
    unsaved: false,
    silent: false,
    error: null,
    note: null,
    dismissed: [],
  };
  /** Changes to the answers that the kernel hasn't confirmed. */
  saving = 0;
  readonly camera = new Camera();
  readonly desk = new Desk((row) => this.edit("hold", { row }));
  private readonly views = new Map<() => void, Link>();
  private link: Link | undefined;
  private simulating: Promise<void> | null = null;
  private readonly steering = new Map<string, object | null>();
  private readonly client = new Client({
    onMessage: (message) => this.take(message),
    onSilence: (silent) => silent !== this.shared.silent && this.set({ silent }),
  });

  /** Returns the way to leave, which says whether any view is left. */
  join(link: Link, redraw: () => void): () => boolean {
    this.views.set(redraw, link);
    // A view that is new may be the only one whose widget is still open in the kernel.
    if (!this.link || this.shared.silent) this.connect(link);
    return () => {
      this.views.delete(redraw);
      if (this.link === link) this.connect([...this.views.values()].at(-1));
      return this.views.size > 0;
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

  get card(): Card | null {
    return this.status && this.desk.card(this.status);
  }

  /** Resolves to whether it was done. If it wasn't, the widget says why. */
  change<Name extends keyof Changes>(
    action: Name,
    args: Changes[Name]["args"],
    settled: (done: boolean) => void = () => {},
  ): Promise<boolean> {
    return new Promise((resolve) =>
      this.client.request(action, args, true, ({ error }) => {
        settled(!error);
        this.set(error ? { error } : {});
        resolve(!error);
      }),
    );
  }

  /** A change to the log of answers. */
  edit<Name extends keyof Changes>(action: Name, args: Changes[Name]["args"]): Promise<boolean> {
    if (!["answer", "skip", "hold"].includes(action)) this.desk.forgetUpcoming();
    this.desk.sent();
    this.saving++;
    this.set(action === "hold" ? {} : { error: null, note: null });
    return this.change(action, args, (done) => {
      this.desk.confirmed();
      this.saving--;
      if (action !== "hold") this.set({ unsaved: !done });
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

  /** Give the selection, or else the card's row, a class: its id, or a name as typed. */
  answer(choice: number | string): void {
    const { status, card } = this;
    if (!status || !canAnswer(status)) return;
    if (this.selection.length) this.edit("answer_selection", { choice, may_branch: true });
    else if (card) {
      const id = typeof choice === "number" ? choice : null;
      this.answerRows([[card.row, choice]], this.desk.moveOn(status, id, !inPast(status)));
    }
  }

  async answerRows(answers: [number, number | string][], next: number | null = null) {
    const { status } = this;
    if (!status) return false;
    const [version, step] = [status.version, inPast(status) ? status.step : null];
    return this.edit("answer", { answers, version, step, may_branch: true, shown_next: next });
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

  skip(): void {
    const { status, card } = this;
    if (!status || !card || !canAnswer(status) || inPast(status) || this.selection.length) return;
    this.edit("skip", { row: card.row, shown_next: this.desk.moveOn(status, null, true) });
  }

  select(row: number | null): void {
    if (this.selection.length) this.change("select_rows", { mask: "" });
    this.change("select", { row });
  }

  private connect(link: Link | undefined): void {
    this.link = link;
    this.client.connect(link ?? null);
    if (link) this.change("hello", {});
  }

  private take({ constants, layout, status, maps, selection, upcoming }: Partial<Message>): void {
    this.constants = constants ?? this.constants;
    this.layout = layout ?? this.layout;
    this.selection = selection ?? this.selection;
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

  private redraw(): void {
    for (const redraw of this.views.keys()) redraw();
  }
}

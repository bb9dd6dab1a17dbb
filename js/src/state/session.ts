/** One view's state: the kernel's scene, and what the person is doing with it. */

import { Client } from "../link/client";
import type { Card, Edges, Frame, Legend, Link, Message, Theme } from "../link/types";
import { Camera } from "../map/camera";
import { advance, type Scene, stepKey } from "./scene";

const STALE_MILLISECONDS = 120;
const LAYOUT_POLL_MILLISECONDS = 1000;

/** What a tool draws on one map in place of, or on top of, its layer. */
export interface Overlay {
  pane: number;
  shades?: Uint16Array;
  legend?: Legend;
  edges?: Edges | null;
  /** The edges are the subject: they are drawn in the warning colour. */
  alert?: boolean;
  emphasis?: Uint8Array;
}

export interface Ui {
  theme: Theme;
  /** A row that the person chose, instead of the asked one. */
  selected: number | null;
  selectedCard: Card | null;
  /** The map on which the class picker is open. */
  picker: number | null;
  region: Uint8Array | null;
  lasso: boolean;
  /** Rows that a search found; the rest are dimmed. */
  found: Uint8Array | null;
  /** The palette slot of the one class that stays undimmed. */
  only: number | null;
  overlay: Overlay | null;
  tool: string | null;
  playing: boolean;
  pace: number;
  typing: boolean;
  help: boolean;
  /** A change has been sent and not yet confirmed. */
  saving: boolean;
  /** The last change failed. */
  unsaved: boolean;
  silent: boolean;
  error: string | null;
  note: string | null;
}

export class Session {
  scene: Scene | null = null;
  ui: Ui = {
    theme: "light",
    selected: null,
    selectedCard: null,
    picker: null,
    region: null,
    lasso: false,
    found: null,
    only: null,
    overlay: null,
    tool: null,
    playing: false,
    pace: 400,
    typing: false,
    help: false,
    saving: false,
    unsaved: false,
    silent: false,
    error: null,
    note: null,
  };
  closed = false;
  readonly camera = new Camera();
  private readonly client: Client;
  private refreshing: ReturnType<typeof setTimeout> | undefined;
  private readonly queued = new Map<string, object | null>();

  constructor(
    link: Link,
    private readonly redraw: () => void,
  ) {
    this.client = new Client(link, {
      onFrame: (frame) => this.take(frame),
      onStale: () => this.refreshIn(STALE_MILLISECONDS),
      onSilence: (silent) => {
        // Once the kernel is back, stamps keep a repeated answer from counting twice.
        if (silent) this.set({ silent, playing: false, saving: false });
        else if (this.ui.silent) this.set({ silent });
      },
    });
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.refreshing);
    this.client.close();
  }

  set(changes: Partial<Ui>): void {
    this.ui = { ...this.ui, ...changes };
    this.redraw();
  }

  /** The card on screen. Keys and buttons answer this row, and no other. */
  get card(): Card | null {
    return this.ui.selected === null ? (this.scene?.card ?? null) : this.ui.selectedCard;
  }

  /** Undefined if the request failed; the widget then shows why. */
  async ask<T>(action: string, args: object = {}): Promise<T | undefined> {
    const reply = await this.client.request(action, args);
    if (reply.error) this.set({ error: reply.error, playing: false });
    return reply.result as T | undefined;
  }

  /** For sliders: while one request is on its way, only the newest of the next is kept. */
  async steer(action: string, args: object): Promise<void> {
    const busy = this.queued.has(action);
    this.queued.set(action, args);
    if (busy) return;
    for (let next: object | null | undefined = args; next; next = this.queued.get(action)) {
      this.queued.set(action, null);
      await this.ask(action, next);
    }
    this.queued.delete(action);
  }

  /** Change the log, if it is still as this view shows it. One change at a time; null if not done. */
  async commit(action: string, args: object = {}): Promise<Message | null> {
    if (this.ui.saving || !this.scene) return null;
    this.set({ saving: true, error: null, note: null });
    const reply = await this.client.request(action, args, this.scene.stamp);
    const done = !reply.error && !reply.outdated;
    this.set({
      saving: false,
      unsaved: !!reply.error && action !== "start_audit",
      error: reply.error ?? null,
      note: reply.outdated ? "That was not recorded: the run had moved on meanwhile." : null,
      playing: this.ui.playing && !reply.error,
    });
    return done ? reply : null;
  }

  /** Give the card's row, or the region, a class: its number, or a name as typed. */
  async answer(choice: number | string, mask?: string): Promise<boolean> {
    const row = this.card?.row;
    if (mask === undefined && row === undefined) return false;
    const reply = await (mask === undefined
      ? this.commit("answer", { answers: [[row, choice]] })
      : this.commit("answer_region", { mask, choice }));
    if (reply) this.deselect();
    return !!reply;
  }

  async skip(): Promise<void> {
    if (this.card && (await this.commit("skip", { row: this.card.row }))) this.deselect();
  }

  select(row: number, picker: number | null = null): void {
    const asked = row === this.scene?.card?.row;
    this.set({ selected: asked ? null : row, selectedCard: null, picker, region: null });
    this.set({ playing: false });
    this.loadSelectedCard();
  }

  deselect(): void {
    this.set({ selected: null, selectedCard: null, picker: null, region: null, typing: false });
  }

  private async loadSelectedCard(): Promise<void> {
    const row = this.ui.selected;
    if (row === null) return;
    const card = await this.ask<Card>("card", { row });
    if (card && row === this.ui.selected) this.set({ selectedCard: card });
  }

  private take(frame: Frame): void {
    const [before, scene] = [this.scene, advance(this.scene, frame)];
    if (!scene) {
      if (before) this.steer("hello", {});
      return;
    }
    this.scene = scene;
    if (scene.layout.progress) this.refreshIn(LAYOUT_POLL_MILLISECONDS);
    if (before && (before.n !== scene.n || before.blind !== scene.blind)) {
      this.set({ found: null, only: null });
      this.deselect();
    } else if (before && stepKey(before) !== stepKey(scene)) {
      // The picker stood beside a row of the old picture.
      this.set({ picker: null });
      this.loadSelectedCard();
    } else this.redraw();
  }

  private refreshIn(milliseconds: number): void {
    clearTimeout(this.refreshing);
    this.refreshing = setTimeout(() => this.steer("refresh", {}), milliseconds);
  }
}

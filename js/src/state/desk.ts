/**
 * What is on the card, and since when. An answer always goes to that, and to nothing else.
 *
 * While this page's own changes are on their way, the kernel's card is out of date. The page then
 * moves on by itself, through the cards that were sent ahead, and tells the kernel which it shows.
 */

import type { Card, Status, Upcoming } from "../link/protocol";
import { inPast, leadOf } from "./status";

/** What an answer goes to, as the person saw it: the selected `rows`, or else the `card`. */
export interface Subject {
  card: Card | null;
  rows: Uint32Array;
  /** Whether the person picked it. Otherwise it was dealt to them, and takes time to read. */
  chosen: boolean;
  /** When it came on screen. */
  since: number;
  version: number;
  step: number | null;
}

export const NO_ROWS = new Uint32Array();

export class Desk {
  upcoming: Upcoming | null = null;
  selection: Uint32Array = NO_ROWS;
  /** It stays on screen while a name is typed for it, whatever the kernel sends. */
  pinned: Subject | null = null;
  /** How many requests are on their way that will replace the card, such as an undo. */
  replacing = 0;
  /** When the card's row came on screen, and when its likeliest class last changed. */
  since = { row: -Infinity, guess: -Infinity };
  private seen: { row: string; guess: number | undefined } | null = null;
  /** Whether the card on screen has had its answer, and the next is awaited. */
  private spent = false;
  /** The last card stays while the next is computed, so that play doesn't flicker. */
  private lingering: Card | null = null;
  private local: Card | null = null;
  private answered: number | null = null;
  private unconfirmed = 0;
  private readonly dealt = new Set<number>();
  private patience: ReturnType<typeof setTimeout> | undefined;

  /** `hold` is called with a row that came on screen because the kernel took too long. */
  constructor(private readonly hold: (row: number) => void) {}

  card(status: Status): Card | null {
    return this.pinned?.card ?? this.unpinned(status);
  }

  /** Whether what is on screen is only waiting to be replaced. */
  isStale(status: Status): boolean {
    return !this.pinned && this.isOutdated(status);
  }

  /** Null if there is nothing to answer, or it has been answered. */
  subject(status: Status): Subject | null {
    if (this.pinned) return this.pinned;
    const rows = this.selection;
    const card = rows.length ? null : this.unpinned(status);
    if (this.isOutdated(status) || !(card || rows.length)) return null;
    const chosen = !card || (!this.local && card.row === status.selected?.row);
    return {
      card,
      rows,
      chosen,
      since: this.since.row,
      version: status.version,
      step: inPast(status) ? status.step : null,
    };
  }

  /** To be called whenever the screen may have changed. */
  look(status: Status, now: number): void {
    const subject = this.subject(status);
    if (!subject) return;
    const [row, guess] = [`${subject.version} ${subject.card?.row}`, subject.card?.likely[0]];
    // The first card is there before the widget can have the keys, and one that an undo brings back
    // has been read.
    const isRead = subject.card?.row === this.answered;
    if (this.seen && row !== this.seen.row)
      this.since = { row: isRead ? -Infinity : now, guess: -Infinity };
    else if (this.seen && guess !== this.seen.guess) this.since.guess = now;
    this.seen = { row, guess };
  }

  take(before: Status, status: Status): void {
    const { behind, failure } = leadOf(status);
    const awaited =
      !status.card &&
      !status.finished &&
      behind &&
      !failure &&
      !status.stopped &&
      before.version === status.version;
    this.lingering = awaited ? (this.local ?? before.card ?? this.lingering) : null;
    if (before.version !== status.version) this.forgetUpcoming();
  }

  /** Put a card away. Returns the row that took its place at once, if one did. */
  moveOn(status: Status, card: Card, answer: number | null): number | null {
    const { upcoming } = this;
    const asked =
      !this.isOutdated(status) && card.row === (this.local ?? status.card)?.row && !inPast(status);
    const current = upcoming?.row === card.row && this.unconfirmed === 0;
    clearTimeout(this.patience);
    this.local = card;
    this.spent = true;
    this.answered = card.row;
    this.dealt.add(card.row);
    if (!upcoming || !asked) return null;
    const exact = current && upcoming.exact.find((ahead) => ahead.answer === answer)?.card;
    if (exact) return this.deal(exact);
    if (upcoming.patience === 0) return this.deal(this.fallback());
    this.patience = setTimeout(() => {
      const row = this.deal(this.fallback());
      if (row !== null) this.hold(row);
    }, upcoming.patience);
    return null;
  }

  /** For a change after which the cards sent ahead are no guide, such as an undo. */
  forgetUpcoming(): void {
    clearTimeout(this.patience);
    this.upcoming = null;
  }

  sent(): void {
    this.unconfirmed++;
  }

  confirmed(): void {
    if (--this.unconfirmed > 0) return;
    clearTimeout(this.patience);
    this.dealt.clear();
    this.local = null;
    this.spent = false;
  }

  private unpinned({ card, selected }: Status): Card | null {
    return (
      this.local ?? (selected && selected.row !== card?.row ? selected : (card ?? this.lingering))
    );
  }

  private isOutdated(status: Status): boolean {
    if (this.replacing) return true;
    if (this.selection.length) return false;
    return this.spent || (this.lingering !== null && this.unpinned(status) === this.lingering);
  }

  private fallback(): Card | undefined {
    return this.upcoming?.fallback.find(({ row }) => !this.dealt.has(row));
  }

  private deal(card: Card | undefined): number | null {
    if (!card) return null;
    this.local = card;
    this.spent = false;
    return card.row;
  }
}

/**
 * Which card is on screen. An answer always goes to that row, and to no other.
 *
 * While this page's own changes are on their way, the kernel's card is out of date. The page then
 * moves on by itself, through the cards that were sent ahead, and tells the kernel which it shows.
 */

import type { Card, Status, Upcoming } from "../link/protocol";
import { leadOf } from "./status";

export class Desk {
  upcoming: Upcoming | null = null;
  /** Whether the card on screen has had its answer, and the next is awaited. */
  private spent = false;
  /** The last card stays while the next is computed, so that play doesn't flicker. */
  private lingering: Card | null = null;
  private local: Card | null = null;
  private unconfirmed = 0;
  private readonly dealt = new Set<number>();
  private patience: ReturnType<typeof setTimeout> | undefined;

  /** `hold` is called with a row that came on screen because the kernel took too long. */
  constructor(private readonly hold: (row: number) => void) {}

  card(status: Status): Card | null {
    const { card, selected } = status;
    return (
      this.local ?? (selected && selected.row !== card?.row ? selected : (card ?? this.lingering))
    );
  }

  /** Whether the card on screen is only waiting to be replaced. */
  isStale(status: Status): boolean {
    return this.spent || (this.lingering !== null && this.card(status) === this.lingering);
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

  /** Put the card away. Returns the row that took its place at once, if one did. */
  moveOn(status: Status, answer: number | null, mayLookAhead: boolean): number | null {
    const [card, { upcoming }] = [this.card(status), this];
    if (!card || this.spent) return null;
    const asked = this.local !== null || card === status.card;
    const current = upcoming?.row === card.row && this.unconfirmed === 0;
    this.local = card;
    this.spent = true;
    this.dealt.add(card.row);
    if (!upcoming || !asked || !mayLookAhead) return null;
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

/**
 * What a key means. Every answer by key or by the card's buttons is decided here, from the time of
 * the press and what was on screen then. Each is applied, or refused with a remark.
 *
 *   idle    nothing is under way
 *   keyed   a number key has just answered. It may yet prove to be the start of a name: "3d secure".
 *   naming  a name is being typed. Its row stays on the card until Enter or Escape.
 *   stray   keys that were meant for something else are arriving, and are refused until a pause
 */

import type { ClassInfo } from "../link/protocol";
import type { Choice } from "../state/classes";
import type { Subject } from "../state/desk";
import { count } from "../state/format";
import { canAnswer, inGame, inPast } from "../state/status";
import type { Store } from "../state/store";
import { beginsAClass, choicesFor, classKeys } from "./classKeys";

/** Nobody reacts to a new card in less, in milliseconds. */
export const GLANCE = 200;
/** Nobody reads a card and starts on its class's name in less. */
export const KEYSTROKE = 300;
/** A gap this long ends a burst of typing. */
export const PAUSE = 600;
/** More number keys than this in one burst are a run of answers, and no name. */
const MOST_DIGITS = 4;

const NOT_HERE = "the next row isn't here yet.";

/** Number keys, each pressed soon after the last. */
interface Burst {
  text: string;
  /** What was on screen at the first. */
  subject: Subject | null;
  given: { subject: Subject; id: number }[];
  at: number;
  /** Whether they all came too fast to be answers. */
  quick: boolean;
  isRun: boolean;
}

type State =
  | { kind: "idle" }
  | { kind: "keyed"; burst: Burst }
  | { kind: "naming"; text: string; subject: Subject | null; after: Burst | null }
  | { kind: "stray"; until: number; gap: number; why: string };

const IDLE: State = { kind: "idle" };

export class Typing {
  private state = IDLE;
  /** The choice that the arrow keys have moved to. */
  private pointed: Choice | null = null;

  constructor(private readonly store: Store) {}

  get text(): string {
    return this.state.kind === "naming" ? this.state.text : "";
  }

  /** What the picker lists, in order. A string is a new class. */
  get choices(): (ClassInfo | string)[] {
    const { classes, card, selection } = this.store;
    return choicesFor(classes, (!selection.length && card?.likely) || [], this.text);
  }

  /** What Enter gives. `offered` is the card's own suggestion. */
  marked(offered: number | undefined): Choice | undefined {
    const choices = this.choices.map(choiceOf);
    if (this.pointed !== null && choices.includes(this.pointed)) return this.pointed;
    return this.text.trim() ? choices[0] : offered;
  }

  /** Whether a character now would go on with a name, even one that is otherwise a key. */
  isMidWord(at: number): boolean {
    return this.state.kind === "naming" || !!this.burst(at, KEYSTROKE);
  }

  /** Returns false if it is no class's key, and so is text. */
  digit(key: string, at: number): boolean {
    const id = classKeys(this.store.classes).get(key);
    if (id === undefined || this.state.kind === "naming") return false;
    const [before, subject] = [this.burst(at, PAUSE), this.store.subject];
    const isRun = !!before && (before.isRun || before.text.length >= MOST_DIGITS);
    const burst: Burst =
      before && !isRun
        ? { ...before, text: before.text + key, at, quick: before.quick && at - before.at < GLANCE }
        : { text: key, subject, given: [], at, quick: true, isRun };
    if (this.give(id, subject, at) && subject) burst.given = [...burst.given, { subject, id }];
    this.become({ kind: "keyed", burst });
    return true;
  }

  /** The text in the box has changed. */
  edit(text: string, at: number): void {
    const { state } = this;
    const { subject, after } =
      state.kind === "naming"
        ? state
        : { subject: this.store.subject, after: this.burst(at, PAUSE) };
    if (!text) this.clear();
    else if (after && (this.burst(at, KEYSTROKE) || !beginsAClass(this.store.classes, text))) {
      this.reclaim(after, text);
    } else this.become({ kind: "naming", text, subject, after });
  }

  /** `isTruth`: the class on offer is a toy's truth, which is right for any row, read or not. */
  enter(at: number, offered: number | undefined, isTruth = false): void {
    const [{ store }, burst] = [this, this.burst(at, PAUSE)];
    if (burst) {
      this.endBurst(burst);
      return;
    }
    const [choice, suggested] = [this.marked(offered), !this.text.trim() && this.pointed === null];
    if (choice === undefined) {
      this.refuse(this.obstacle(store.subject, at) ?? "no class is marked. Type one, or its key.");
    } else if (suggested && !isTruth && at - store.desk.since.guess < GLANCE) {
      this.refuse("the marked class had only just changed.");
    } else this.choose(choice, suggested && isTruth ? Infinity : at);
  }

  /** A click on a class, or Enter. */
  choose(choice: Choice, at: number): void {
    const { state, store } = this;
    const subject = state.kind === "naming" ? state.subject : store.subject;
    if (subject || state.kind !== "naming") this.give(choice, subject, at);
    else this.refuse(`“${state.text.trim()}” was begun before its row was here.`);
    this.clear();
  }

  skip(at: number): void {
    const { store } = this;
    const { subject } = store;
    const why = this.obstacle(subject, at);
    if (why || !subject) this.refuse(why ?? NOT_HERE);
    else if (!subject.card) this.refuse("a selection can't be skipped. Esc drops it.");
    else if (subject.step !== null) this.refuse("the past can't be changed.");
    else store.skip(subject.card);
    this.clear();
  }

  /** Move the mark through the list. */
  point(by: number, offered: number | undefined): void {
    const choices = this.choices.map(choiceOf);
    const place = choices.indexOf(this.marked(offered) as Choice) + by;
    this.pointed = choices[Math.min(Math.max(place, 0), choices.length - 1)] ?? null;
    this.store.redraw();
  }

  clear(): void {
    if (this.state !== IDLE || this.pointed !== null) this.become(IDLE);
  }

  /** Refuse whatever is typed from now on, until there is a gap of this length. */
  derail(why: string, at: number, gap = PAUSE): void {
    this.become({ kind: "stray", until: at + gap, gap, why });
  }

  /** Returns true if the key belongs to a stray burst, and has been refused. */
  refusesStray(key: string, at: number): boolean {
    const { state } = this;
    if (state.kind !== "stray" || at >= state.until) return false;
    this.store.remark(state.why);
    if (key === "Enter") this.clear();
    else state.until = at + state.gap;
    return true;
  }

  private burst(at: number, gap: number): Burst | null {
    const { state } = this;
    return state.kind === "keyed" && at - state.burst.at < gap ? state.burst : null;
  }

  /** Enter straight after a number key belongs to that key's row, and not to the next. */
  private endBurst(burst: Burst): void {
    if (burst.text.length > 1 && burst.quick) {
      this.reclaim(burst, "");
      this.store.remark(`Press Enter again to give “${burst.text}”, or Esc.`);
      return;
    }
    this.clear();
    if (burst.given.length) this.store.remark("A number key answers by itself, without Enter.");
    else this.refuse(NOT_HERE);
  }

  /** The digits began a name: take back their answers, and return to the first one's row. */
  private reclaim({ text, subject, given }: Burst, rest: string): void {
    for (const one of given.toReversed()) this.store.takeBack(one.subject, one.id);
    // An answer in the past has opened a branch, and the name is for the row there.
    const branched = subject && subject.step !== null && given.length > 0;
    const now = branched ? { ...subject, step: null, version: subject.version + 1 } : subject;
    this.become({ kind: "naming", text: text + rest, subject: now, after: null });
  }

  private give(choice: Choice, subject: Subject | null, at: number): boolean {
    const why = this.obstacle(subject, at);
    if (why || !subject) this.refuse(why ?? NOT_HERE);
    else this.store.answer(subject, choice);
    return !why;
  }

  /** Why this can't be answered by a key that was pressed at that time. */
  private obstacle(subject: Subject | null, at: number): string | null {
    const { status, shared } = this.store;
    if (!status || shared.gone) return "the kernel has gone.";
    if (inGame(status)) return "in a game you pick points, and the oracle answers.";
    if (!canAnswer(status)) return `this is ${inPast(status) ? "the past" : "a replay"}.`;
    if (!subject) return status.finished ? "nothing is left to ask." : NOT_HERE;
    if (!subject.card || subject.chosen || at - subject.since >= GLANCE) return null;
    return `row ${count(subject.card.row)} had only just appeared.`;
  }

  private refuse(why: string): void {
    this.store.remark(`Not recorded: ${why}`);
  }

  private become(state: State): void {
    this.state = state;
    this.pointed = null;
    this.store.desk.pinned = state.kind === "naming" ? state.subject : null;
    this.store.redraw();
  }
}

export const choiceOf = (choice: ClassInfo | string): Choice =>
  typeof choice === "string" ? choice : choice.id;

/** The way to the target, in words. */

import type { SeekStatus, TargetStatus } from "../link/protocol";
import { count, percent, plural } from "../state/format";

/** As it was typed: 95 %, or 99.5 %. */
export const exactly = (share: number): string => `${+(100 * share).toFixed(6)}\u00a0%`;

/** Rounded down, so that it claims no more than was shown. */
export const atLeast = (share: number): string => exactly(Math.floor(1000 * share + 1e-9) / 1000);

/** A forecast has no business showing its last digit. */
function roughly(value: number): string {
  const unit = value < 20 ? 1 : value < 100 ? 5 : value < 500 ? 10 : 50;
  return count(Math.round(value / unit) * unit);
}

/** What a proof rests on, beyond the person's own answers. Empty if nothing. */
export const condition = ({ assumed }: TargetStatus): string =>
  assumed ? ` if the ${plural(assumed, "label")} that came with the data can be trusted` : "";

export function progressFacts(status: TargetStatus): string[] {
  const { target, stage, guess, left, confidence } = status;
  if (stage === "proven") {
    return [
      `proven${condition(status)}: at least ${exactly(target)} right, with ${exactly(confidence)} confidence`,
    ];
  }
  const facts = [`target ${exactly(target)}`];
  if (guess) {
    const range = `${Math.floor(100 * guess.low)}–${Math.ceil(100 * guess.high)}`;
    facts.unshift(`about ${percent(guess.accuracy)} right (${range})`);
  }
  if (stage === "blocked") return [...facts, "out of reach"];
  return left ? [...facts, `about ${roughly(left)} to go`] : facts;
}

export function searchFacts(seek: SeekStatus, target: TargetStatus | null): string[] {
  const { name, found, remaining } = seek;
  const facts = [`${count(found)} “${name}” found`];
  if (target?.stage === "proven")
    return [...facts, `proven${condition(target)}: at least ${exactly(target.target)}`];
  if (remaining) {
    const { about, low, high } = remaining;
    facts.push(`about ${roughly(about)} remain (${count(low)}–${count(high)})`);
  }
  return facts;
}

/** What a proof will take, and that the person may stop without one. */
export function searchAdvice(seek: SeekStatus, target: TargetStatus | null): string {
  if (target?.stage === "proven") return "";
  if (!seek.found) {
    return "Give other rows a class of their own. For a first find, search in Find, or define it in Classes.";
  }
  if (!target)
    return "The estimate promises nothing. Set a target to prove how much you have found.";
  const cost = target.left ? `about ${roughly(target.left)}` : "many";
  const otherwise = seek.passed_over
    ? `It counts ${plural(seek.passed_over, "skipped row")} as missed.`
    : "You can stop sooner, and export the estimate.";
  return `Proving ${exactly(target.target)} takes ${cost} more answers. ${otherwise}`;
}

export function whatNow({ stage, guess, attempts, checked }: TargetStatus, blind: boolean): string {
  if (stage === "blocked") {
    return "Too many rows are skipped or can't be asked. Answer some, or lower the target.";
  }
  if (stage === "proven") return "The export has the labels that the proof covers.";
  if (stage === "proving") {
    return `Proving: ${count(checked)} checked. A skip counts as wrong.`;
  }
  if (blind) return "A few random rows, with the guesses hidden, keep the estimate honest.";
  if (!guess) return "Learning. The first estimate comes after a few blind checks.";
  return attempts
    ? "The last proof doesn't hold, so it is learning more before the next."
    : "Learning, until a proof is cheaper than more learning.";
}

/** What both forms of the card say and offer. */

import { isSecondClick } from "../controls";
import type { Card, Status } from "../link/protocol";
import { useWidget, type Widget } from "../state/hooks";
import { canAnswer, inGame, inPast, leadOf } from "../state/status";
import { lettersType } from "./ClassPicker";

const GAME = "Your move: click a point on your map. Your rival then picks one of its own.";

const STANDINGS = {
  unreached: "No label reaches it.",
  faint: "Labels barely reach it.",
  contested: "Two classes pull on it.",
  sure: "The learner is sure of its class.",
};

export function idleText(status: Status): string {
  if (inGame(status)) return inPast(status) ? "The game as it stood then." : GAME;
  if (status.finished) return status.finished;
  if (leadOf(status).failure) return "There is no question. Click any point to label it.";
  return `${status.progress?.text ?? "Choosing a row"}…`;
}

export function reasonOf({ status }: Widget, card: Card): string {
  if (card.reason) return card.reason.replace("|χ̂| = ", "|\u2060χ̂|\u2060\u00a0=\u00a0");
  if (card.answer === null && card.opinions.length) return "Your answer settles the conflict.";
  const standing = card.answer === null && !status.blind && card.standing;
  return `You chose it. ${standing ? STANDINGS[standing] : ""}`;
}

export function cardAttributes({ store, status }: Widget) {
  const card = store.selection.length ? null : store.card;
  return {
    "aria-label": "The row to label",
    "data-part": "card",
    "data-row": card?.row,
    "data-blind": card?.blind,
    "data-exact": card?.exact,
    "data-spent": store.desk.isStale(status) || store.shared.gone,
  };
}

/** Why a key did nothing. It lies over the card, so that nothing moves. */
export function Remark() {
  const { remark } = useWidget().shared;
  return (
    <p class="lw-remark" role="status">
      {remark && (
        <span key={remark.times}>
          {remark.text}
          {remark.times > 1 && <b> × {remark.times}</b>}
        </span>
      )}
    </p>
  );
}

export function Back() {
  const { store, status } = useWidget();
  const elsewhere = status.selected && status.selected.row !== status.card?.row;
  if (!store.selection.length && !elsewhere) return null;
  return (
    <button type="button" class="lw-link" onClick={() => store.select(null)}>
      back to the query <kbd>Esc</kbd>
    </button>
  );
}

export function Past() {
  const { store, status } = useWidget();
  if (status.replay || !inPast(status)) return null;
  return (
    <span class="lw-past">
      <span class="lw-name">
        {canAnswer(status) ? "An answer here starts a branch." : "This is the past."}
      </span>{" "}
      <button type="button" class="lw-link" onClick={() => store.change("seek", { step: null })}>
        Back to the present
      </button>
    </span>
  );
}

export function Commands({ keys = true }: { keys?: boolean }) {
  const widget = useWidget();
  const { store, status } = widget;
  if (status.replay) return null;
  const alt = lettersType(widget) ? "Alt+" : "";
  const skippable = !!store.card && !store.selection.length && canAnswer(status) && !inPast(status);
  const commands: [string, string, boolean, (event: MouseEvent) => void][] = [
    ["Skip", "S", skippable, (event) => store.typing.skip(event.timeStamp)],
    ["Undo", "U", status.can_undo || store.saving > 0, () => store.undo()],
    ["Redo", "R", status.can_redo, () => store.edit("redo", {})],
  ];
  return (
    <div class="lw-commands">
      {commands.map(([title, key, enabled, act]) => (
        <button
          type="button"
          key={key}
          aria-label={title}
          title={`${title} (${alt}${key})`}
          disabled={!enabled}
          onClick={(event) => {
            if (key !== "S" || !isSecondClick(event)) act(event);
            widget.root.focus({ preventScroll: true });
          }}
        >
          {title} {keys && <kbd>{alt + key}</kbd>}
        </button>
      ))}
    </div>
  );
}

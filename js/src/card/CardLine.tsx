/** The card as one line, for the views in which the maps matter most. */

import { count, plural } from "../state/format";
import { useWidget } from "../state/hooks";
import { canAnswer, inGame } from "../state/status";
import { Truth } from "./Card";
import { ClassPicker } from "./ClassPicker";
import { ClassName, ItemView } from "./pieces";
import { Back, cardAttributes, GAME, idleText, Past, reasonOf } from "./wording";

export function CardLine() {
  const widget = useWidget();
  const { store, status, shows } = widget;
  const rows = store.selection.length;
  const card = rows ? null : store.card;
  const withItem = status.has_items && !status.replay;
  const truth = card && card.truth !== null && !status.replay && !inGame(status) && shows("truth");
  return (
    <section class="lw-card-line" data-items={withItem} {...cardAttributes(widget)}>
      <div class="lw-question">
        <p class="lw-headline" aria-live="polite" title={card ? reasonOf(widget, card) : undefined}>
          {rows > 0 && (
            <>
              <b>{plural(rows, "row")} selected.</b> A class goes to all the unanswered ones.
            </>
          )}
          {card && (
            <>
              <b>Row {count(card.row)}:</b>{" "}
              {inGame(status) ? "Enter picks it." : reasonOf(widget, card)}
            </>
          )}
          {!rows && !card && (inGame(status) ? GAME : idleText(status))}
        </p>
        <p class="lw-line lw-hint">
          {card && card.answer !== null && (
            <span class="lw-line">
              Answered <ClassName id={card.answer} />
            </span>
          )}
          {truth && <Truth key={card.row} card={card} />}
          <Back />
          <Past />
          {!status.replay && status.step === status.steps.length && (
            <span class="lw-name lw-sharing">{status.sharing}</span>
          )}
        </p>
      </div>
      {withItem && card?.item && <ItemView key={card.row} item={card.item} />}
      {canAnswer(status) && <ClassPicker shape="line" />}
    </section>
  );
}

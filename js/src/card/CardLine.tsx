/** The card as one line, for the views in which the maps matter most. */

import { count, plural } from "../state/format";
import { useWidget } from "../state/hooks";
import { canAnswer, inGame } from "../state/status";
import { Truth } from "./Card";
import { ClassPicker } from "./ClassPicker";
import { ClassName, ItemView } from "./pieces";
import { Unread } from "./Unread";
import { Back, cardAttributes, idleText, Past, Remark, reasonOf } from "./wording";

const LONG_HEADLINE = 56;

export function CardLine() {
  const widget = useWidget();
  const { store, status, shows } = widget;
  const rows = store.selection.length;
  const card = rows ? null : store.card;
  const withItem = status.has_items && !status.replay;
  const truth = card && card.truth !== null && !status.replay && !inGame(status) && shows("truth");
  const reason = card ? reasonOf(widget, card) : "";
  // A second sentence goes on the second line.
  const [, headline, more] = /^(.{30,}?\.) (.+)$/.exec(reason) ?? ["", reason, ""];
  return (
    <section class="lw-card-line" data-items={withItem} {...cardAttributes(widget)}>
      <div class="lw-question">
        <p
          class="lw-headline"
          aria-live="polite"
          title={reason}
          data-long={headline.length > LONG_HEADLINE}
        >
          {rows > 0 && (
            <>
              <b>{plural(rows, "row")} selected.</b> A class goes to all the unanswered ones.
            </>
          )}
          {card && (
            <>
              <b>Row {count(card.row)}:</b> {inGame(status) ? "Enter picks it." : headline}
            </>
          )}
          {!rows && !card && idleText(status)}
        </p>
        <p class="lw-line lw-hint">
          {card && card.answer !== null && (
            <span class="lw-line">
              Answered <ClassName id={card.answer} />
            </span>
          )}
          {card && <Unread card={card} brief />}
          {truth && <Truth key={card.row} card={card} />}
          <Back />
          <Past />
          {!status.replay && status.step === status.steps.length && (
            <span class="lw-name lw-sharing">{more || status.sharing}</span>
          )}
        </p>
        <Remark />
      </div>
      {withItem && card?.item && <ItemView key={card.row} item={card.item} />}
      {canAnswer(status) && <ClassPicker shape="line" />}
    </section>
  );
}

/** The row to judge, whole and large. */

import { useState } from "preact/hooks";
import type { Card as CardData } from "../link/protocol";
import { count, plural } from "../state/format";
import { useLookup, useWidget } from "../state/hooks";
import { canAnswer, inAudit, leadOf } from "../state/status";
import { Finish } from "../target/Finish";
import { ClassPicker } from "./ClassPicker";
import { Opinions } from "./Opinions";
import { ClassName, EntryLine, ItemView } from "./pieces";
import { Unread } from "./Unread";
import { Back, cardAttributes, idleText, Past, Remark, reasonOf } from "./wording";

export function Card() {
  const widget = useWidget();
  const { store, status } = widget;
  const { card } = store;
  let subject = <p class="lw-idle">{idleText(status)}</p>;
  if (store.selection.length) subject = <Selection />;
  else if (card) subject = <Subject card={card} />;
  else if (status.target?.stage === "proven") subject = <Finish target={status.target} />;
  const neighbours = store.selection.length ? [] : (card?.neighbours ?? []);
  return (
    <section class="lw-card" {...cardAttributes(widget)}>
      <div class="lw-subject">
        {subject}
        <Remark />
      </div>
      {canAnswer(status) && !(status.finished && !card) && <ClassPicker shape="grid" />}
      {status.has_items && !status.replay && !(status.finished && !card) && (
        <div class="lw-similar">
          {status.reading && !leadOf(status).answers && (
            <p class="lw-hint">Read {status.reading}</p>
          )}
          {neighbours.length > 0 && <h4>Nearest answers</h4>}
          <ul data-images={!!neighbours[0]?.image}>
            {neighbours.map((entry) => (
              <EntryLine key={entry.row} entry={entry} />
            ))}
          </ul>
        </div>
      )}
    </section>
  );
}

function Subject({ card }: { card: CardData }) {
  const widget = useWidget();
  const { status, shows } = widget;
  const audit = inAudit(status) ? status.audits.at(-1) : undefined;
  const done = audit ? audit.checked + audit.skipped : 0;
  return (
    <>
      <header>
        <h3 aria-live="polite">Row {count(card.row)}</h3>
        {card.index_label !== null && <span class="lw-muted lw-name">{card.index_label}</span>}
        {audit && (
          <span class="lw-tag">
            Audit: {done + 1} of {done + audit.pending}
          </span>
        )}
        {card.blind && !audit && !card.opinions.length && (
          <span class="lw-tag">{card.second_look ? "Second look" : "Blind check"}</span>
        )}
        {card.answer === null && card.opinions.length > 0 && <span class="lw-tag">Conflict</span>}
        {card.answer !== null && !card.opinions.length && (
          <span class="lw-line">
            answered <ClassName id={card.answer} />
          </span>
        )}
        <span class="lw-grow" />
        {!status.replay && shows("truth") && card.truth !== null && (
          <Truth key={card.row} card={card} />
        )}
        <Back />
      </header>
      {card.opinions.length > 0 && <Opinions opinions={card.opinions} />}
      {card.item && <ItemView key={card.row} item={card.item} />}
      <Unread card={card} />
      <p class="lw-why">
        {reasonOf(widget, card)} <Past />
      </p>
    </>
  );
}

/** A bare dot can't be judged, so its true class is on offer. An item keeps it until asked. */
export function Truth({ card }: { card: CardData }) {
  const [revealed, setRevealed] = useState(false);
  if (!card.bare && !revealed) {
    return (
      <button type="button" class="lw-link" onClick={() => setRevealed(true)}>
        Show the true class
      </button>
    );
  }
  return (
    <span class="lw-line lw-truth">
      True class <ClassName id={card.truth} />
    </span>
  );
}

function Selection() {
  const { store } = useWidget();
  const preview = useLookup("selection", {}, { key: selectionKey(store.selection) });
  const largest = (preview?.predicted ?? [])
    .filter(({ rows }) => rows > 0)
    .sort((one, other) => other.rows - one.rows)
    .slice(0, 3);
  return (
    <>
      <header>
        <h3>{preview ? plural(preview.unanswered, "unanswered row") : "…"}</h3>
        <span class="lw-grow" />
        <Back />
      </header>
      <p class="lw-line">
        {largest.map(({ id, rows }) => (
          <span key={id} class="lw-class">
            <ClassName id={id} /> × {count(rows)}
          </span>
        ))}
      </p>
      <ul class="lw-preview" aria-label="A random few" data-images={!!preview?.entries[0]?.image}>
        {preview?.entries.map((entry) => (
          <EntryLine key={entry.row} entry={entry} />
        ))}
      </ul>
      <p class="lw-why">
        A class goes to them all, in bulk: unread, so a proof checks them. One undo takes it back.
      </p>
    </>
  );
}

const selectionKey = (rows: Uint32Array): string =>
  `${rows.length}:${rows.reduce((sum, row) => (sum * 31 + row) % 1_000_003, 0)}`;

import { useState } from "preact/hooks";
import { ClassSelect, ItemView } from "../card/pieces";
import { isSecondClick, Select } from "../controls";
import type { Card } from "../link/protocol";
import { plural } from "../state/format";
import { useLookup, useWidget } from "../state/hooks";
import { inPast, leadOf } from "../state/status";

const SIZES = [6, 12, 24].map((size) => [String(size), `${size} rows`] as const);

export function Batch() {
  const { store, status, shared } = useWidget();
  const [size, setSize] = useState(12);
  const [sent, setSent] = useState<Card[]>();
  // The rows stay while they are being read, whatever a colleague answers meanwhile.
  const { id, title, answers: given } = leadOf(status);
  const key = [
    status.version,
    store.saved,
    inPast(status) && status.step,
    id,
    title,
    given > 0,
  ].join();
  const cards = useLookup("batch", { size }, { key });
  const { drafts } = shared;
  const choiceOf = ({ row, likely }: Card) => (row in drafts ? drafts[row] : (likely[0] ?? null));
  const answers = (cards ?? []).flatMap((card): [number, number][] => {
    const id = choiceOf(card);
    return id === null ? [] : [[card.row, id]];
  });

  async function save(event: MouseEvent) {
    if (isSecondClick(event) || !(await store.answerRows(answers))) return;
    setSent(cards);
    store.set({ drafts: {} });
  }

  if (!store.classes.length) return <p class="lw-hint">Name a class first.</p>;
  return (
    <>
      <div class="lw-bar">
        <Select
          label="Batch size"
          value={String(size)}
          options={SIZES}
          onChoose={(to) => setSize(+to)}
        />
        <span class="lw-muted lw-grow">Correct the model's guesses.</span>
        <button
          type="button"
          class="lw-button lw-primary"
          disabled={!answers.length || sent === cards}
          onClick={save}
        >
          Give {plural(answers.length, "answer")}
        </button>
      </div>
      <ul class="lw-grid" data-images={!!cards?.[0]?.item?.image}>
        {cards?.map((card) => (
          <li key={card.row} data-changed={card.row in drafts}>
            {card.item && <ItemView item={card.item} />}
            <ClassSelect
              label={`Class of row ${card.row}`}
              none="leave out"
              order={card.likely}
              value={choiceOf(card)}
              onChoose={(choice) => store.set({ drafts: { ...drafts, [card.row]: choice } })}
            />
          </li>
        ))}
      </ul>
    </>
  );
}

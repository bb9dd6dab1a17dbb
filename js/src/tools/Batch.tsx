import { useState } from "preact/hooks";
import { isSecondClick } from "../card/ClassPicker";
import { ClassSelect, ItemView } from "../card/parts";
import { Select } from "../chrome/controls";
import type { Card } from "../link/types";
import { plural } from "../state/format";
import { useLookup, useView } from "../state/hooks";
import { leadOf } from "../state/scene";

const SIZES = [6, 12, 24].map((size) => [String(size), `${size} rows`] as const);

export function Batch() {
  const { session, scene } = useView();
  const [size, setSize] = useState(12);
  const [choices, setChoices] = useState<Record<number, number | null>>({});
  const [sent, setSent] = useState<Card[]>();
  const cards = useLookup<Card[]>("batch", { size });
  const choiceOf = ({ row, likely }: Card) => (row in choices ? choices[row] : (likely[0] ?? null));
  const answers = (cards ?? []).flatMap((card) =>
    choiceOf(card) === null ? [] : [[card.row, choiceOf(card)]],
  );

  async function save(event: MouseEvent) {
    if (isSecondClick(event) || !(await session.commit("answer", { answers }))) return;
    setSent(cards);
    setChoices({});
  }

  if (!leadOf(scene).classes.length) return <p class="lw-hint">Name a class first.</p>;
  return (
    <>
      <div class="lw-bar">
        <Select
          label="Batch size"
          value={String(size)}
          options={SIZES}
          onChoose={(to) => setSize(+to)}
        />
        <span class="lw-muted lw-grow">
          Each starts at the model's guess. Correct those that are wrong.
        </span>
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
          <li key={card.row} data-changed={card.row in choices}>
            {card.item && <ItemView item={card.item} />}
            <ClassSelect
              label={`Class of row ${card.row}`}
              none="leave out"
              order={card.likely}
              value={choiceOf(card)}
              onChoose={(choice) => setChoices({ ...choices, [card.row]: choice })}
            />
          </li>
        ))}
      </ul>
    </>
  );
}

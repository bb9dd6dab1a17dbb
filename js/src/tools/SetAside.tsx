import { ClassName, EntryLine } from "../card/pieces";
import { isSecondClick } from "../controls";
import { count, plural } from "../state/format";
import { useLookup, useWidget } from "../state/hooks";

/** The answers whose rows can't be found since the data changed, each with its likeliest rows. */
export function SetAside() {
  const { store, status } = useWidget();
  const listed = useLookup("set_aside", {});
  const { selected } = status;
  const button = (answer: number, row: number, title: string) => (
    <button
      type="button"
      class="lw-button"
      onClick={(event) => isSecondClick(event) || store.edit("attach", { answer, row })}
    >
      {title}
    </button>
  );
  return (
    <>
      <p class="lw-hint">
        {plural(status.set_aside, "answer")} without a row. Attach one below, or pick its row with
        Find or on the map.
      </p>
      <ul class="lw-list">
        {listed?.map(({ answer, label, summary, old_row, candidates }) => (
          <li key={answer} class="lw-aside">
            <p class="lw-line">
              <ClassName id={label} />
              {old_row !== null && <span class="lw-muted">was row {count(old_row)}</span>}
              {selected && button(answer, selected.row, `Attach to row ${count(selected.row)}`)}
            </p>
            <p>{summary}</p>
            <ul>
              {candidates.map((entry) => (
                <EntryLine key={entry.row} entry={entry}>
                  {button(answer, entry.row, "Attach")}
                </EntryLine>
              ))}
            </ul>
          </li>
        ))}
      </ul>
    </>
  );
}

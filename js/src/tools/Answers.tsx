/** The two lists of rows: the answers, to edit, and a search of everything. */

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { ClassName, ClassSelect, EntryLine } from "../card/pieces";
import { IconButton, isSecondClick, Segmented } from "../controls";
import type { Listing } from "../link/protocol";
import { flaggedRows } from "../link/wire";
import { count, plural } from "../state/format";
import { useDraft, useLookup, useWidget } from "../state/hooks";
import { classOf, leadOf } from "../state/status";

interface Filter {
  page: number;
  text: string;
  only: number | null;
}

const NO_FILTER: Filter = { page: 0, text: "", only: null };
const TYPING = { delay: 120 };

/** A class that has been merged away filters nothing, and does again if that is undone. */
function useFilter(box: string): [Filter, (filter: Filter) => void] {
  const [filter, setFilter] = useState(NO_FILTER);
  const [text = "", setText] = useDraft(box);
  const known = classOf(leadOf(useWidget().status), filter.only);
  const change = (to: Filter) => {
    setFilter(to);
    setText(to.text);
  };
  return [{ ...filter, text, only: known ? filter.only : null }, change];
}

export function Answers() {
  const { store, status } = useWidget();
  const [filter, setFilter] = useFilter("answers");
  const [wantsDoubtful, setDoubtful] = useState(false);
  // A check that was changed to agree with the guess would no longer be blind.
  const doubtful = wantsDoubtful && !status.blind;
  const listing = useLookup(doubtful ? "mistakes" : "answers", filter, TYPING);
  const correct = (row: number, id: number | null) => id !== null && store.answerRows([[row, id]]);

  return (
    <>
      <FilterBar filter={filter} listing={listing} noun="answer" onFilter={setFilter}>
        {!status.blind && (
          <Segmented
            label="Which answers"
            value={doubtful ? "doubtful" : "all"}
            options={[
              ["all", "All"],
              ["doubtful", "Possible mistakes"],
            ]}
            onChoose={(which) => setDoubtful(which === "doubtful")}
          />
        )}
      </FilterBar>
      {doubtful && listing?.total === 0 && <p class="lw-hint">No answer contradicts the others.</p>}
      <ul class="lw-list">
        {listing?.entries.map((entry) => (
          <EntryLine key={entry.row} entry={entry} isTall={entry.suggested != null}>
            {entry.by && <span class="lw-muted lw-name lw-by">{entry.by}</span>}
            {entry.suggested != null && (
              <button
                type="button"
                class="lw-button"
                onClick={(event) => isSecondClick(event) || correct(entry.row, entry.suggested)}
              >
                change to <ClassName id={entry.suggested} />
              </button>
            )}
            {entry.suggested != null && (
              <button
                type="button"
                class="lw-button"
                title="It is right as it is, and leaves this list"
                onClick={(event) =>
                  isSecondClick(event) || store.edit("confirm", { row: entry.row })
                }
              >
                keep
              </button>
            )}
            <ClassSelect
              label={`Class of row ${entry.row}`}
              value={entry.answer ?? entry.predicted}
              onChoose={(choice) => correct(entry.row, choice)}
            />
            <IconButton
              icon="close"
              label={`Take back the answer for row ${entry.row}`}
              onClick={(event) => isSecondClick(event) || store.edit("retract", { row: entry.row })}
            />
          </EntryLine>
        ))}
      </ul>
    </>
  );
}

export function Find() {
  const { store } = useWidget();
  const [filter, setFilter] = useFilter("find");
  const narrowed = !!filter.text.trim() || filter.only !== null;
  const listing = useLookup("find", narrowed ? filter : null, TYPING);
  useEffect(() => {
    store.set({ found: listing?.found ?? null });
    return () => store.set({ found: null });
  }, [listing]);

  return (
    <>
      <FilterBar filter={filter} listing={listing} noun="row" onFilter={setFilter} />
      {!narrowed && (
        <p class="lw-hint">Search for a word that a rare class would use, then label a hit.</p>
      )}
      <ul class="lw-list">
        {listing?.entries.map((entry) => (
          <EntryLine key={entry.row} entry={entry}>
            <ClassName id={entry.predicted} />
            <span class="lw-muted lw-source">{entry.answer === null ? "" : "answered"}</span>
          </EntryLine>
        ))}
      </ul>
      {listing?.found && listing.unanswered > 0 && (
        <p class="lw-line">
          <button
            type="button"
            class="lw-link"
            onClick={() => listing.found && store.selectRows(flaggedRows(listing.found))}
          >
            Label all {count(listing.unanswered)}
            {listing.unanswered < listing.total && " unanswered"} at once…
          </button>
        </p>
      )}
    </>
  );
}

interface FilterBarProps {
  filter: Filter;
  listing: Listing | undefined;
  noun: string;
  onFilter(filter: Filter): void;
  children?: ComponentChildren;
}

function FilterBar({ filter, listing, noun, onFilter, children }: FilterBarProps) {
  const { store, root } = useWidget();
  /** Enter brings the first hit to the card. The list may lag behind the typing, so ask afresh. */
  async function onKeyDown({ key, isComposing }: KeyboardEvent) {
    if (key !== "Enter" || isComposing || noun !== "row" || !filter.text.trim()) return;
    const [first] = (await store.look("find", filter))?.entries ?? [];
    if (!first || store.shared.texts.find !== filter.text) return;
    store.select(first.row);
    if (root.querySelector("[type=search]:focus")) root.focus({ preventScroll: true });
  }
  const turn = (by: number) => onFilter({ ...filter, page: (listing?.page ?? 0) + by });
  return (
    <div class="lw-bar lw-filter">
      <input
        type="search"
        aria-label="Search"
        placeholder="Search"
        data-first={noun === "row" || undefined}
        onKeyDown={onKeyDown}
        value={filter.text}
        onInput={(event) => onFilter({ ...filter, page: 0, text: event.currentTarget.value })}
      />
      <ClassSelect
        label="Show only this class"
        none="every class"
        value={filter.only}
        onChoose={(only) => onFilter({ ...filter, page: 0, only })}
      />
      <i class="lw-break" />
      {children}
      <span class="lw-muted lw-name lw-grow">{listing && plural(listing.total, noun)}</span>
      {listing && listing.pages > 1 && (
        <span class="lw-line">
          <IconButton
            icon="back"
            label="Previous page"
            disabled={!listing.page}
            onClick={() => turn(-1)}
          />
          {listing.page + 1} / {listing.pages}
          <IconButton
            icon="forward"
            label="Next page"
            disabled={listing.page + 1 === listing.pages}
            onClick={() => turn(1)}
          />
        </span>
      )}
    </div>
  );
}

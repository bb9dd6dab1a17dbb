/** The two lists of rows: the answers, to edit, and a search of everything. */

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { isSecondClick } from "../card/ClassPicker";
import { ClassSelect, EntryLine, LeadClass } from "../card/parts";
import { IconButton, Segmented } from "../chrome/controls";
import type { Entry } from "../link/types";
import { count, plural } from "../state/format";
import { useLookup, useView } from "../state/hooks";

interface Filter {
  page: number;
  text: string;
  only: number | null;
}

interface Listing {
  count: number;
  page: number;
  pages: number;
  entries: Entry[];
  found?: Uint8Array;
}

const NO_FILTER: Filter = { page: 0, text: "", only: null };
const TYPING = { delay: 120 };

export function Answers() {
  const { session } = useView();
  const [filter, setFilter] = useState(NO_FILTER);
  const [doubtful, setDoubtful] = useState(false);
  const listing = useLookup<Listing>("answers", { ...filter, doubtful }, TYPING);
  const correct = (row: number, choice: number | null | undefined) =>
    session.commit("answer", { answers: [[row, choice]] });

  return (
    <>
      <FilterBar filter={filter} listing={listing} noun="answer" onFilter={setFilter}>
        <Segmented
          label="Which answers"
          value={doubtful ? "doubtful" : "all"}
          options={[
            ["all", "All"],
            ["doubtful", "Possible mistakes"],
          ]}
          onChoose={(which) => setDoubtful(which === "doubtful")}
        />
      </FilterBar>
      {doubtful && listing?.count === 0 && <p class="lw-hint">No answer contradicts the others.</p>}
      <ul class="lw-list">
        {listing?.entries.map((entry) => (
          <EntryLine key={entry.row} entry={entry}>
            {entry.suggested != null && (
              <button
                type="button"
                class="lw-button"
                onClick={(event) => isSecondClick(event) || correct(entry.row, entry.suggested)}
              >
                change to <LeadClass number={entry.suggested} />
              </button>
            )}
            <ClassSelect
              label={`Class of row ${entry.row}`}
              value={entry.answer}
              onChoose={(choice) => correct(entry.row, choice)}
            />
            <IconButton
              icon="close"
              label={`Take back the answer for row ${entry.row}`}
              onClick={(event) =>
                isSecondClick(event) || session.commit("retract", { row: entry.row })
              }
            />
          </EntryLine>
        ))}
      </ul>
    </>
  );
}

export function Find() {
  const { session } = useView();
  const [filter, setFilter] = useState(NO_FILTER);
  const narrowed = !!filter.text.trim() || filter.only !== null;
  const listing = useLookup<Listing>("find", narrowed ? filter : null, TYPING);
  useEffect(() => {
    session.set({ found: listing?.found ?? null });
    return () => session.set({ found: null });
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
            <LeadClass number={entry.predicted} />
            <span class="lw-muted lw-source">{entry.answer === null ? "" : "answered"}</span>
          </EntryLine>
        ))}
      </ul>
      {!!listing?.count && (
        <p class="lw-line">
          <button
            type="button"
            class="lw-link"
            onClick={() => {
              session.deselect();
              session.set({ region: listing.found });
            }}
          >
            Label all {count(listing.count)} at once…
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
  const turn = (by: number) => onFilter({ ...filter, page: (listing?.page ?? 0) + by });
  return (
    <div class="lw-bar">
      {children}
      <input
        type="search"
        aria-label="Search"
        placeholder="Search the text"
        value={filter.text}
        onInput={(event) => onFilter({ ...filter, page: 0, text: event.currentTarget.value })}
      />
      <ClassSelect
        label="Show only this class"
        none="every class"
        value={filter.only}
        onChoose={(only) => onFilter({ ...filter, page: 0, only })}
      />
      <span class="lw-muted lw-grow">{listing && plural(listing.count, noun)}</span>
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

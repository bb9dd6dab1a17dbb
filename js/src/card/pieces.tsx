/** Small pieces that the card, the legend and the tools share. */

import DOMPurify from "dompurify";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Entry, Item, TrackStatus } from "../link/protocol";
import { count } from "../state/format";
import { useWidget } from "../state/hooks";
import { classColour } from "../state/theme";

const LONG_TEXT = 300;

export function Swatch({ id }: { id: number }) {
  const { constants, ui } = useWidget();
  return <i class="lw-swatch" style={{ background: classColour(constants, ui.theme, id) }} />;
}

/** One of a track's classes, by default the lead's. */
export function ClassName({ id, track }: { id: number | null; track?: TrackStatus }) {
  const { store } = useWidget();
  const info = (track ?? store).classes.find((one) => one.id === id);
  if (!info) return <span class="lw-muted">{id === null ? "unreached" : "…"}</span>;
  return (
    <span class="lw-class" title={info.name}>
      <Swatch id={info.id} />
      <span class="lw-name">{info.name}</span>
    </span>
  );
}

export function RowLink({ row }: { row: number }) {
  const { store } = useWidget();
  return (
    <button type="button" class="lw-link" onClick={() => store.select(row)}>
      {count(row)}
    </button>
  );
}

export function Thumbnail({ entry }: { entry: Entry }) {
  if (!entry.image) return null;
  return <img class="lw-thumb" data-pixelated={entry.pixelated} src={entry.image} alt="" />;
}

interface EntryLineProps {
  entry: Entry;
  /** Its controls go on a second line, so that the text can be read. */
  isTall?: boolean;
  children?: ComponentChildren;
}

/** A row in a list. Clicking it brings the row to the card. */
export function EntryLine({ entry, isTall, children }: EntryLineProps) {
  const { store, status, root } = useWidget();
  function bring() {
    if (status.blind) store.remark("No other row can be chosen during a blind check.");
    else store.select(entry.row);
    root.focus({ preventScroll: true }); // so that Enter answers it
  }
  return (
    <li class="lw-entry" data-tall={isTall} aria-current={status.selected?.row === entry.row}>
      <button type="button" title={entry.summary} onClick={bring}>
        <span class="lw-row">{count(entry.row)}</span>
        {entry.image ? (
          <Thumbnail entry={entry} />
        ) : (
          <span class="lw-summary">{entry.summary}</span>
        )}
      </button>
      {children ?? <ClassName id={entry.answer ?? entry.predicted} />}
    </li>
  );
}

/** A value gets room enough not to break within a word. */
const widthOf = (value: string) =>
  value.length > 26 ? "row" : /\S{13}/.test(value) ? "double" : "cell";

export function ItemView({ item }: { item: Item }) {
  // A style sheet would reach the whole notebook; a form could leave it.
  const html = useMemo(
    () => item.html && DOMPurify.sanitize(item.html, { FORBID_TAGS: ["style", "form"] }),
    [item.html],
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long item must scroll by keyboard
    <div class="lw-item" tabIndex={0}>
      {item.error && <p class="lw-problem">{item.error}</p>}
      {item.image && <img src={item.image} data-pixelated={item.pixelated} alt="The item" />}
      {html && <div dangerouslySetInnerHTML={{ __html: html }} />}
      {item.text !== null && (
        <p class="lw-text" data-long={item.text.length > LONG_TEXT}>
          {item.text || <i>(empty)</i>}
        </p>
      )}
      {item.fields.length > 0 && (
        <dl>
          {item.fields.map(([name, value]) => (
            <div key={name} data-width={widthOf(value)}>
              <dt title={name}>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
    </div>
  );
}

interface ClassSelectProps {
  label: string;
  value: number | null;
  /** The text of an extra first option that stands for null. */
  none?: string;
  order?: number[];
  onChoose(id: number | null): void;
}

export function ClassSelect({ label, value, none, order = [], onChoose }: ClassSelectProps) {
  const { classes } = useWidget().store;
  const ordered = classes.toSorted((one, other) => order.indexOf(one.id) - order.indexOf(other.id));
  return (
    <select
      aria-label={label}
      value={value ?? ""}
      onChange={({ currentTarget }) => onChoose(currentTarget.value ? +currentTarget.value : null)}
    >
      {none && <option value="">{none}</option>}
      {ordered.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}

/** Small pieces that the card, the legend and the tools share. */

import DOMPurify from "dompurify";
import type { ComponentChildren } from "preact";
import type { ClassInfo, Entry, Item } from "../link/types";
import { count } from "../state/format";
import { useView } from "../state/hooks";
import { leadOf } from "../state/scene";
import { colour } from "../state/theme";

const LONG_TEXT = 300;

export function Swatch({ slot }: { slot: number }) {
  const { scene, ui } = useView();
  return <i class="lw-swatch" style={{ background: colour(scene.constants, ui.theme, slot) }} />;
}

export function ClassName({ info }: { info: ClassInfo | undefined }) {
  if (!info) return <span class="lw-muted">unreached</span>;
  return (
    <span class="lw-class" title={info.name}>
      <Swatch slot={info.slot} />
      <span class="lw-name">{info.name}</span>
    </span>
  );
}

/** One of the lead's classes, by its number. */
export function LeadClass({ number }: { number: number | null | undefined }) {
  return <ClassName info={leadOf(useView().scene).classes[number ?? -1]} />;
}

export function Thumbnail({ entry }: { entry: Entry }) {
  if (!entry.image) return null;
  return <img class="lw-thumb" data-pixelated={entry.pixelated} src={entry.image} alt="" />;
}

/** A row in a list. Clicking it brings the row to the card. */
export function EntryLine({ entry, children }: { entry: Entry; children?: ComponentChildren }) {
  const { session, ui } = useView();
  return (
    <li class="lw-entry" aria-current={ui.selected === entry.row}>
      <button type="button" title={entry.summary} onClick={() => session.select(entry.row)}>
        <span class="lw-row">{count(entry.row)}</span>
        {entry.image ? <Thumbnail entry={entry} /> : <span class="lw-name">{entry.summary}</span>}
      </button>
      {children ?? <LeadClass number={entry.answer ?? entry.predicted} />}
    </li>
  );
}

export function ItemView({ item }: { item: Item }) {
  // A style sheet would reach the whole notebook; a form could leave it.
  const html = item.html && DOMPurify.sanitize(item.html, { FORBID_TAGS: ["style", "form"] });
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
            <div key={name} data-long={name.length + value.length > 16}>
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
  onChoose(number: number | null): void;
}

export function ClassSelect({ label, value, none, order, onChoose }: ClassSelectProps) {
  const { classes } = leadOf(useView().scene);
  return (
    <select
      aria-label={label}
      value={value ?? ""}
      onChange={({ currentTarget }) => onChoose(currentTarget.value ? +currentTarget.value : null)}
    >
      {none && <option value="">{none}</option>}
      {(order?.length ? order : [...classes.keys()]).map((number) => (
        <option key={number} value={number}>
          {classes[number]?.name}
        </option>
      ))}
    </select>
  );
}

import { useState } from "preact/hooks";
import type { Lookups } from "../link/protocol";
import { useWidget } from "../state/hooks";
import { save } from "./save";

type Kind = Lookups["download"]["args"]["kind"];

const ENDINGS: Partial<Record<Kind, string>> = {
  csv: "-labelled.csv",
  xlsx: "-labelled.xlsx",
  parquet: "-labelled.parquet",
  report: "-labelled-report.html",
};

/** A button for each kind of file. `items` puts the asked rows' contents in a replay. */
export function Downloads(props: { kinds: Partial<Record<Kind, string>>; items?: boolean }) {
  const { kinds, items = false } = props;
  const { store, status, ui, options } = useWidget();
  const [making, setMaking] = useState<string | null>(null);

  async function download(kind: Kind) {
    setMaking(kind);
    const args = { kind, items, theme: ui.theme, view: ui.view, hidden: options.hidden };
    const bytes = await store.look("download", args);
    setMaking(null);
    if (bytes) save(bytes, status.file_stem + (ENDINGS[kind] ?? `.${kind}`));
  }

  return (
    <p class="lw-line">
      {Object.entries(kinds).map(([kind, title]) => (
        <button
          type="button"
          key={kind}
          class="lw-button"
          disabled={!!making}
          onClick={() => download(kind as Kind)}
        >
          {making === kind ? "Making it…" : title}
        </button>
      ))}
    </p>
  );
}

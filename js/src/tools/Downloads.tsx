import { useState } from "preact/hooks";
import type { Lookups } from "../link/protocol";
import { useWidget } from "../state/hooks";
import { save } from "./save";

type Kind = Lookups["download"]["args"]["kind"];

const ENDINGS: Partial<Record<Kind, string>> = {
  csv: "-labelled.csv",
  xlsx: "-labelled.xlsx",
  parquet: "-labelled.parquet",
  jsonl: "-labelled.jsonl",
  report: "-labelled-report.html",
};

interface DownloadsProps {
  kinds: Partial<Record<Kind, string>>;
  /** Puts the asked rows' contents in a replay. */
  items?: boolean;
  /** The column by whose groups the report gives the shares. */
  by?: number | null;
}

/** A button for each kind of file. */
export function Downloads({ kinds, items = false, by = null }: DownloadsProps) {
  const { store, status, ui, options } = useWidget();
  const [making, setMaking] = useState<string | null>(null);

  async function download(kind: Kind) {
    setMaking(kind);
    const args = { kind, items, by, theme: ui.theme, view: ui.view, hidden: options.hidden };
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

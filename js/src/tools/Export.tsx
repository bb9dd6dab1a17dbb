import { useState } from "preact/hooks";
import type { Lookups } from "../link/protocol";
import { useWidget } from "../state/hooks";
import { inPast, leadOf } from "../state/status";

type Kind = Lookups["download"]["args"]["kind"];

const TABLES = { csv: "CSV", xlsx: "Excel", parquet: "Parquet" };
const PICTURES = { png: "Map (PNG)", gif: "Animation (GIF)", html: "Replay (HTML)" };

export function Export() {
  const { store, status, ui, options } = useWidget();
  const [items, setItems] = useState(false);
  const [making, setMaking] = useState<string | null>(null);

  async function download(kind: Kind) {
    setMaking(kind);
    const args = { kind, items, theme: ui.theme, view: ui.view, hidden: options.hidden };
    const bytes = await store.look("download", args);
    setMaking(null);
    if (!bytes) return;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>]));
    link.download = `${status.file_stem}${kind in TABLES ? "-labelled" : ""}.${kind}`;
    // VS Code handles the download itself, and sees only a link that is in the page.
    document.body.append(link);
    link.click();
    link.remove();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  const buttons = (kinds: Record<string, string>) => (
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
  return (
    <div class="lw-sections">
      <div>
        <h4>Labels</h4>
        {buttons(TABLES)}
        <p class="lw-hint">Your rows in their order, each with its label, source and score.</p>
        {inPast(status) && (
          <p class="lw-problem">These are the labels of the last step, not of the step on show.</p>
        )}
        {leadOf(status).role === "branch" && (
          <p class="lw-problem">These are the branch's labels.</p>
        )}
      </div>
      <div>
        <h4>The run</h4>
        {buttons(PICTURES)}
        <label class="lw-line lw-hint">
          <input type="checkbox" checked={items} onChange={() => setItems(!items)} />
          Put the asked rows' contents in the replay
        </label>
      </div>
    </div>
  );
}

import { useState } from "preact/hooks";
import { useLookup, useView } from "../state/hooks";

const TABLES = { csv: "CSV", xlsx: "Excel", parquet: "Parquet" };
const PICTURES = { png: "Map (PNG)", gif: "Animation (GIF)", html: "Replay (HTML)" };

export function Export() {
  const { session, scene, ui } = useView();
  const [items, setItems] = useState(false);
  const [making, setMaking] = useState<string | null>(null);

  async function download(kind: string) {
    setMaking(kind);
    const args = { kind, items, theme: ui.theme };
    const bytes = await session.ask<Uint8Array<ArrayBuffer>>("download", args);
    setMaking(null);
    if (!bytes) return;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytes]));
    link.download = `${scene.fileStem}${kind in TABLES ? "-labelled" : ""}.${kind}`;
    link.click();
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
          onClick={() => download(kind)}
        >
          {making === kind ? "Making it…" : title}
        </button>
      ))}
    </p>
  );
  return (
    <div class="lw-columns">
      <div>
        <h4>Labels</h4>
        {buttons(TABLES)}
        <p class="lw-hint">Your rows in their order, each with its label, source and score.</p>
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

/** What became of each column of the table. */
export function Columns() {
  const report = useLookup<{ header: string[]; rows: string[][] }>("columns", {}, { key: "" });
  return (
    <>
      <div class="lw-scroll">
        <table class="lw-table">
          <thead>
            <tr>
              {report?.header.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {report?.rows.map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="lw-hint">
        To change a role, pass for example <code>{'columns={"postcode": "category"}'}</code>.
      </p>
    </>
  );
}

import { useState } from "preact/hooks";
import { Select } from "../controls";
import { useLookup, useWidget } from "../state/hooks";
import { inPast, leadOf } from "../state/status";
import { Downloads } from "./Downloads";
import { NewRows } from "./NewRows";

const TABLES = { csv: "CSV", xlsx: "Excel", parquet: "Parquet", jsonl: "JSON Lines" };
const PICTURES = { png: "Map (PNG)", gif: "Animation (GIF)", html: "Replay (HTML)" };

export function Export() {
  const { status } = useWidget();
  const [items, setItems] = useState(false);
  const [by, setBy] = useState<number | null>(null);
  const groupings = useLookup("groupings", {}, { key: "once" }) ?? [];
  const hasReport = !!status.target || !!status.seek || by !== null;
  return (
    <div class="lw-sections">
      <div>
        <h4>Labels</h4>
        <Downloads kinds={hasReport ? { ...TABLES, report: "Report" } : TABLES} by={by} />
        {groupings.length > 0 && (
          <p class="lw-line">
            Shares in the report:
            <Select
              label="Shares by"
              value={String(by ?? "")}
              options={[
                ["", "of all rows"],
                ...groupings.map(({ column, name }): [string, string] => [
                  String(column),
                  `by ${name}`,
                ]),
              ]}
              onChoose={(to) => setBy(to ? +to : null)}
            />
          </p>
        )}
        <p class="lw-hint">
          Your rows in their order, each with its label, source
          {status.target ? ", score and probability." : " and score."}
          {hasReport && " Excel has the report too."}
        </p>
        {inPast(status) && (
          <p class="lw-problem">These are the labels of the last step, not of the step on show.</p>
        )}
        {leadOf(status).role === "branch" && (
          <p class="lw-problem">These are the branch's labels.</p>
        )}
      </div>
      {status.has_items && <NewRows />}
      <div>
        <h4>The run</h4>
        <Downloads kinds={PICTURES} items={items} />
        <label class="lw-line lw-hint">
          <input type="checkbox" checked={items} onChange={() => setItems(!items)} />
          Put the asked rows' contents in the replay
        </label>
      </div>
    </div>
  );
}

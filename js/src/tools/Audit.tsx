import { useEffect, useState } from "preact/hooks";
import { Select } from "../controls";
import type { AuditStatus } from "../link/protocol";
import { count, percent, plural } from "../state/format";
import { useLookup, useWidget } from "../state/hooks";
import { leadOf } from "../state/status";

const SIZES = [20, 50, 100, 200, 400];

export function Audit() {
  const { store, status, setUi, root } = useWidget();
  const [chosen, setSize] = useState<number>();
  const suggested = useLookup(
    "audit_size",
    status.blind || leadOf(status).reached === null ? null : {},
  );
  const size = chosen ?? suggested ?? 100;
  const sizes = [...new Set([...SIZES, size, suggested ?? size])].sort((one, other) => one - other);
  const { audits, recent_flips: recentFlips } = status;
  const audit = audits.at(-1);
  const lead = leadOf(status);

  // An audit opens this tool by itself, and its result must stay when it ends.
  useEffect(() => setUi({ tool: "audit" }), []);

  if (status.blind && audit) {
    const done = audit.checked + audit.skipped;
    return (
      <div class="lw-running">
        <progress value={done} max={done + audit.pending} />
        <span>
          {count(audit.pending)} to go. The model's guesses and the result stay hidden until the
          end.
        </span>
        <button type="button" class="lw-button" onClick={() => store.edit("end_audit", {})}>
          End the audit now
        </button>
      </div>
    );
  }
  const flips = recentFlips.reduce((sum, rows) => sum + rows, 0);
  const unknown = status.n - lead.classes.reduce((sum, info) => sum + info.predicted, 0);
  return (
    <div class="lw-sections">
      <div>
        <h4>How many inferred labels are right?</h4>
        {audits
          .toReversed()
          .map(
            (one, age) =>
              one.accuracy !== null && <Verdict key={age} audit={one} accuracy={one.accuracy} />,
          )}
        <p class="lw-hint">
          The asked rows are the hard ones, so they can't tell you. Answer a random sample without
          seeing the model's guesses. These answers are kept too.
        </p>
        <p class="lw-line">
          <Select
            label="Audit size"
            value={String(size)}
            options={sizes.map((one) => [
              String(one),
              `${one} rows${one === suggested ? " (suggested)" : ""}`,
            ])}
            onChoose={(to) => setSize(+to)}
          />
          <button
            type="button"
            class="lw-button lw-primary"
            onClick={() => {
              store.look("start_audit", { size });
              root.focus({ preventScroll: true });
            }}
          >
            Start an audit
          </button>
        </p>
      </div>
      <div>
        <h4>Is it still learning?</h4>
        {recentFlips.length > 0 && (
          <p>
            The last {plural(recentFlips.length, "step")} changed{" "}
            <b>{plural(Math.round(flips / recentFlips.length), "prediction")}</b> each on average,
            of {count(status.n)}.
          </p>
        )}
        <p>
          No label reaches <b>{plural(unknown, "row")}</b>. An audit covers only the others.
        </p>
      </div>
    </div>
  );
}

function Verdict({ audit, accuracy }: { audit: AuditStatus; accuracy: number }) {
  return (
    <p class="lw-verdict">
      <b>{percent(accuracy)}</b> {count(audit.correct)} of {count(audit.checked)} were right. With
      95 % confidence, between {percent(audit.low)} and {percent(audit.high)}.
      {audit.skipped > 0 && ` The ${count(audit.skipped)} skipped widen the interval.`}
      {audit.steps_since > 0 &&
        ` The labels have changed in ${plural(audit.steps_since, "step")} since.`}
    </p>
  );
}

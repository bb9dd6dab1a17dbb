import { useState } from "preact/hooks";
import { Select } from "../chrome/controls";
import type { Audit as AuditState } from "../link/types";
import { count, percent, plural } from "../state/format";
import { useView } from "../state/hooks";
import { leadOf } from "../state/scene";

const SIZES = [20, 50, 100, 200, 400].map((size) => [String(size), `${size} rows`] as const);

export function Audit() {
  const { session, scene } = useView();
  const [size, setSize] = useState(100);
  const { audit, recentFlips } = scene;
  const lead = leadOf(scene);

  if (scene.blind && audit) {
    const done = audit.checked + audit.skipped;
    return (
      <div class="lw-bar">
        <progress value={done} max={done + audit.pending} />
        <span class="lw-grow">
          {count(audit.pending)} to go. The model's guesses and the result stay hidden until the
          end.
        </span>
        <button type="button" class="lw-button" onClick={() => session.commit("end_audit")}>
          End the audit now
        </button>
      </div>
    );
  }
  const flips = recentFlips.reduce((sum, rows) => sum + rows, 0);
  const unknown = scene.n - lead.classes.reduce((sum, info) => sum + info.predicted, 0);
  return (
    <div class="lw-columns">
      <div>
        <h4>How many inferred labels are right?</h4>
        {audit?.accuracy != null && <Verdict audit={audit} accuracy={audit.accuracy} />}
        <p class="lw-hint">
          The asked rows are the hard ones, so they can't tell you. Answer a random sample without
          seeing the model's guesses. These answers are kept too.
        </p>
        <p class="lw-line">
          <Select
            label="Audit size"
            value={String(size)}
            options={SIZES}
            onChoose={(to) => setSize(+to)}
          />
          <button
            type="button"
            class="lw-button lw-primary"
            onClick={() => session.commit("start_audit", { size })}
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
            of {count(scene.n)}.
          </p>
        )}
        <p>
          No label reaches <b>{plural(unknown, "row")}</b>. An audit covers only the others.
        </p>
      </div>
    </div>
  );
}

function Verdict({ audit, accuracy }: { audit: AuditState; accuracy: number }) {
  return (
    <p class="lw-verdict">
      <b>{percent(accuracy)}</b> {count(audit.correct)} of {count(audit.checked)} were right. With
      95 % confidence, between {percent(audit.low)} and {percent(audit.high)}.
      {audit.skipped > 0 && ` The ${count(audit.skipped)} skipped widen the interval.`}
      {audit.stepsSince > 0 &&
        ` The labels have changed in ${plural(audit.stepsSince, "step")} since.`}
    </p>
  );
}

/** What takes the card's place once the target is proven. */

import type { TargetStatus } from "../link/protocol";
import { count, plural } from "../state/format";
import { useWidget } from "../state/hooks";
import { leadOf } from "../state/status";
import { Downloads } from "../tools/Downloads";
import { condition, exactly } from "./wording";

export function Finish({ target }: { target: TargetStatus }) {
  const { status, shows } = useWidget();
  const { seek } = status;
  return (
    <div class="lw-finish" role="status">
      <svg viewBox="0 0 48 48" aria-hidden="true">
        <circle cx="24" cy="24" r="22" />
        <path d="m14 25 7 7 13-15" />
      </svg>
      <h3>
        {seek
          ? `You have found at least ${exactly(target.target)} of “${seek.name}”`
          : `At least ${exactly(target.target)} of the labels are right`}
        {condition(target)}
      </h3>
      <p>
        {seek && `${count(seek.found)} found, and at most ${count(seek.most ?? 0)} unread. `}
        Proven with {exactly(target.confidence)} confidence for all {count(status.n)} rows, after{" "}
        {plural(leadOf(status).answers, "answer")}
        {target.checked > 0 && `, of which ${count(target.checked)} were the random sample`}.
      </p>
      {target.missed && <p class="lw-problem">{target.missed}</p>}
      {shows("export") && <Downloads kinds={{ xlsx: "Excel", csv: "CSV", report: "Report" }} />}
      <p class="lw-hint">The proof takes your answers as right. You can still correct any row.</p>
    </div>
  );
}

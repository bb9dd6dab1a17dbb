/** How near the labels are to the target, and how much of the work is done. */

import type { TargetStatus } from "../link/protocol";
import { percent } from "../state/format";
import { useWidget } from "../state/hooks";
import { leadOf } from "../state/status";
import { atLeast, exactly, whatNow } from "./wording";

const SECOND_LOOK = "An answer that the model doubts comes back once, in case it was a slip.";

export function Gauge({ target }: { target: TargetStatus }) {
  const { status } = useWidget();
  const { answers } = leadOf(status);
  const { guess, proven, left, stage } = target;
  const isAskedAgain = status.blind && (status.card?.second_look || !!status.card?.opinions.length);
  // The scale depends on the target alone, so that it holds still.
  const span = Math.min(Math.max(Math.ceil(40 * (1 - target.target) - 1e-9), 1) / 10, 1);
  const along = (share: number) => Math.max(0, 100 - (100 * (1 - share)) / span);
  const [low, high] = proven !== null ? [proven, 1] : [guess?.low ?? 0, guess?.high ?? 0];
  const shown = proven ?? guess?.accuracy;
  const done = stage === "proven" ? 1 : left ? answers / (answers + left) : 0;
  return (
    <section class="lw-gauge" data-stage={stage} aria-label="Progress to the target">
      <div class="lw-gauge-scale">
        <i
          class="lw-gauge-range"
          style={{ left: `${along(low)}%`, width: `${along(high) - along(low)}%` }}
        />
        <i class="lw-gauge-target" style={{ left: `${along(target.target)}%` }} />
        {shown !== undefined && <i class="lw-gauge-dot" style={{ left: `${along(shown)}%` }} />}
        <Tick at={along(target.target)} side="below" text={`target ${exactly(target.target)}`} />
        {along(target.target) > 30 && <Tick at={0} side="below" text={exactly(1 - span)} />}
        {shown !== undefined && (
          <Tick
            at={along(shown)}
            side="above"
            text={`${proven === null ? `about ${percent(shown)}` : `at least ${atLeast(proven)}`} right`}
          />
        )}
      </div>
      <progress aria-label="The share of the work that is done" value={done} />
      <p class="lw-hint">{isAskedAgain ? SECOND_LOOK : whatNow(target, status.blind)}</p>
    </section>
  );
}

/** It slides along its own width too, and so never leaves the scale. */
function Tick({ at, side, text }: { at: number; side: "above" | "below"; text: string }) {
  return (
    <span data-side={side} style={{ left: `${at}%`, translate: `${-at}%` }}>
      {text}
    </span>
  );
}

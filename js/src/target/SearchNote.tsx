/** Under the chart of finds: what a proof will take, and how much of that is done. */

import type { SeekStatus } from "../link/protocol";
import { useWidget } from "../state/hooks";
import { leadOf } from "../state/status";
import { searchAdvice } from "./wording";

export function SearchNote({ seek }: { seek: SeekStatus }) {
  const { status } = useWidget();
  const { target } = status;
  const { answers } = leadOf(status);
  const left = target?.left ?? Number.POSITIVE_INFINITY;
  return (
    <section class="lw-gauge lw-search" data-stage={target?.stage} aria-label="The search">
      {target && (
        <progress
          aria-label="The share of the work that is done"
          value={left ? answers / (answers + left) : 1}
        />
      )}
      <p class="lw-hint">{searchAdvice(seek, target)}</p>
    </section>
  );
}

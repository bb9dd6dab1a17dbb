/** Says that a branch is open, in a widget that doesn't show it beside the run. */

import type { TrackStatus } from "../link/protocol";
import { useWidget } from "../state/hooks";
import { leadOf } from "../state/status";
import type { Store } from "../state/store";

export async function closeBranch(store: Store, { id }: TrackStatus): Promise<void> {
  if (await store.change("close_branch", { track: id })) {
    store.mention("The branch is closed. Undo brings it back.");
  }
}

export function BranchBar() {
  const { store, status } = useWidget();
  const lead = leadOf(status);
  const isShown = lead.role === "branch";
  const branch = isShown ? lead : status.tracks.findLast(({ role }) => role === "branch");
  if (!branch || status.replay) return null;
  const other = isShown ? (branch.origin ?? status.tracks[0].id) : branch.id;
  return (
    <p class="lw-line lw-branch">
      <span>{isShown ? <b>Answers go to a branch.</b> : "A branch is open."}</span>
      <button
        type="button"
        class="lw-link"
        onClick={() => store.change("set_lead", { track: other })}
      >
        {isShown ? "Show the run" : "Show the branch"}
      </button>
      <button type="button" class="lw-link" onClick={() => closeBranch(store, branch)}>
        Close the branch
      </button>
    </p>
  );
}

import { useState } from "preact/hooks";
import type { TrackStatus } from "../link/protocol";
import { count, percent, plural } from "../state/format";
import { useWidget } from "../state/hooks";
import { titleOf } from "../state/status";
import { Letter, StrategyOptions } from "../views/Pane";

export function Branches({ track }: { track: TrackStatus }) {
  const { store, status, setUi } = useWidget();
  const [name, setName] = useState("");
  return (
    <>
      <div class="lw-bar">
        <select
          aria-label="The branch's strategy"
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        >
          <option value="">the same strategy</option>
          <StrategyOptions />
        </select>
        <button
          type="button"
          class="lw-button lw-primary"
          onClick={() => {
            store.change("branch", { track: track.id, name: name || null });
            setUi({ subject: null });
          }}
        >
          Branch from step {count(status.step)}
        </button>
      </div>
      <p class="lw-hint">
        Drag the timeline to any step, and branch. The run is then shown at the branch's step, and
        is never altered. Give the branch another answer, or change its parameters.
      </p>
      <ul class="lw-list">
        {status.tracks.length > 1 &&
          status.tracks.map((one) => (
            <li key={one.id} class="lw-entry">
              <Letter track={one} />
              <span class="lw-name lw-grow">{titleOf(one)}</span>
              <span class="lw-muted">
                {plural(one.answers, "answer")}
                {one.accuracy !== null && ` · ${percent(one.accuracy, 1)}`}
              </span>
            </li>
          ))}
      </ul>
      {status.closed_branch && (
        <p>
          <button type="button" class="lw-button" onClick={() => store.change("reopen_branch", {})}>
            Bring back the closed branch
          </button>
        </p>
      )}
    </>
  );
}

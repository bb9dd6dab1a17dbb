/** Who has answered what, how far they agree, and the conflicts to settle. */

import { useState } from "preact/hooks";
import { Opinions } from "../card/Opinions";
import { ClassName, EntryLine } from "../card/pieces";
import { isSecondClick } from "../controls";
import type { TeamReport } from "../link/protocol";
import { count, plural } from "../state/format";
import { useDraft, useLookup, useWidget } from "../state/hooks";
import { inAudit } from "../state/status";

export function Team() {
  const { store, status } = useWidget();
  const report = useLookup("team", {});
  if (!report) return null;
  if (!status.team) {
    return (
      <>
        <p class="lw-hint">Add the answers from another copy of this job's store.</p>
        <Merge />
      </>
    );
  }
  const { conflicts } = status.team;
  return (
    <>
      <Agreement report={report} />
      <h4>
        {conflicts ? `${plural(conflicts, "conflict")}: choose the right answer` : "No conflicts"}
      </h4>
      {conflicts > 0 && (
        <ul class="lw-conflicts">
          {report.conflicts.map(({ entry, opinions }) => (
            <EntryLine key={entry.row} entry={entry}>
              <Opinions
                opinions={opinions}
                onChoose={(choice, event) =>
                  isSecondClick(event) || store.edit("settle", { row: entry.row, choice })
                }
              />
            </EntryLine>
          ))}
        </ul>
      )}
      <p class="lw-hint">
        {report.people
          .map(({ name, answers }) => `${name}: ${plural(answers, "answer")}`)
          .join(" · ")}
      </p>
      <Merge />
    </>
  );
}

function Agreement({ report: { kappa, compared, confusions } }: { report: TeamReport }) {
  if (!compared) return <p class="lw-hint">No row has two people's answers yet.</p>;
  return (
    <div class="lw-agreement">
      <p title="Cohen's κ: 1 is full agreement, and 0 is what chance would give">
        Agreement beyond chance: <b>{kappa === null ? "unknown" : `κ = ${kappa.toFixed(2)}`}</b>{" "}
        <span class="lw-muted">on {plural(compared, "row")}</span>
      </p>
      {confusions.map(({ one, other, times }) => (
        <p key={`${one} ${other}`} class="lw-line">
          <span class="lw-muted">Confused {count(times)}×</span>
          <ClassName id={one} />
          <ClassName id={other} />
        </p>
      ))}
    </div>
  );
}

function Merge() {
  const { store } = useWidget();
  const [path = "", setPath] = useDraft("merge");
  const [busy, setBusy] = useState(false);
  async function submit(event: Event) {
    event.preventDefault();
    setBusy(true);
    store.set({ error: null, note: null });
    const note = await store.look("merge", { path });
    setBusy(false);
    if (!note) return;
    store.set({ note });
    if (store.shared.texts.merge === path) setPath(undefined);
  }
  return (
    <form class="lw-line lw-path" onSubmit={submit}>
      <input
        type="text"
        aria-label="Path of a colleague's copy of the store"
        placeholder="A colleague's copy, such as theirs.laal"
        value={path}
        onInput={(event) => setPath(event.currentTarget.value)}
      />
      <button type="submit" class="lw-button" disabled={busy || !path.trim()}>
        Merge
      </button>
    </form>
  );
}

/** For the progress line: who is labelling, and a way to the conflicts. */
export function Whose() {
  const { status, setUi, shows } = useWidget();
  if (!status.team) return null;
  const { me, conflicts } = status.team;
  return (
    <span class="lw-line lw-whose">
      {conflicts > 0 && !inAudit(status) && shows("team") && (
        <button type="button" class="lw-link" onClick={() => setUi({ tool: "team", picker: null })}>
          {plural(conflicts, "conflict")}
        </button>
      )}
      {me && (
        <span class="lw-tag lw-name" title={`Answers are recorded as ${me}'s`}>
          {me}
        </span>
      )}
    </span>
  );
}

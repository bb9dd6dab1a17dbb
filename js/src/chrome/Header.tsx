import { useState } from "preact/hooks";
import { percent, plural } from "../state/format";
import { useView } from "../state/hooks";
import { inPast, leadOf, type Scene, shows } from "../state/scene";
import { IconButton, Segmented, Select } from "./controls";

/** A map's strategy, its phase and its counts. */
export function PaneHeader({ index }: { index: number }) {
  const { session, scene } = useView();
  const pane = scene.panes[index];
  const several = scene.panes.length > 1;
  const { strategies, seriesColours } = scene.constants;
  const switchable = shows(scene, "strategy") && pane.role !== "player" && !scene.blind;
  const crowded = scene.panes.length > 2;
  const leadMatters = scene.mode === "shared" || scene.panes.some(({ role }) => role === "branch");
  const canLead = several && leadMatters && !scene.replay;
  return (
    <div class="lw-pane-header">
      <span class="lw-strategy">
        {several && <i class="lw-series" style={{ background: seriesColours[index] }} />}
        {pane.role === "branch" && switchable && <span class="lw-tag">branch</span>}
        {switchable ? (
          <Select
            label="Strategy"
            value={pane.strategy ?? ""}
            options={
              pane.strategy ? strategies : [["", pane.title.replace("Branch: ", "")], ...strategies]
            }
            onChoose={(name) => name && session.ask("set_strategy", { pane: index, name })}
          />
        ) : (
          <b>{pane.title}</b>
        )}
        {canLead && (
          <button
            type="button"
            class="lw-lead"
            aria-pressed={index === scene.lead}
            title="The card shows this learner's query"
            onClick={() => session.ask("set_lead", { pane: index })}
          >
            {index === scene.lead ? "asks" : "let it ask"}
          </button>
        )}
        {pane.role === "branch" && !scene.replay && (
          <IconButton
            icon="close"
            label="Close this branch"
            onClick={() => session.ask("close_branch", { pane: index })}
          />
        )}
      </span>
      {pane.role !== "player" && (
        <span class="lw-phases" data-phase={pane.phase}>
          {(["exploration", "refinement"] as const).map((phase) => (
            <span key={phase} class={`lw-${phase}`} aria-current={pane.phase === phase}>
              {phase}
            </span>
          ))}
        </span>
      )}
      <span class="lw-counts">
        <b>{plural(pane.answers, "answer")}</b>
        {(!crowded || pane.accuracy === null) && ` · ${percent(pane.reached)} reached`}
        {pane.accuracy !== null && ` · ${percent(pane.accuracy, 1)} right`}
      </span>
    </div>
  );
}

export function Header() {
  const { session, scene } = useView();
  const plain = scene.panes.filter((pane) => !pane.role).length;
  const canRace = plain > 1 && scene.hasTruth && scene.mode !== "game" && !scene.replay;
  return (
    <div class="lw-header">
      {scene.panes.length === 1 && <PaneHeader index={0} />}
      {canRace && (
        <Segmented
          label="Who asks the simulated oracle"
          value={scene.mode}
          options={[
            ["shared", "Same answers"],
            ["race", "Race"],
          ]}
          onChoose={(mode) => session.ask("set_mode", { mode })}
        />
      )}
      {scene.panes.length > 1 && <span class="lw-muted lw-grow">{modeHint(scene)}</span>}
      {shows(scene, "layers") && !scene.blind && (
        <Select
          label="Layer"
          value={(scene.layers.find(([name]) => name === scene.layer) ?? scene.layers[0])[0]}
          options={scene.layers}
          onChoose={(layer) => session.steer("set_layer", { layer })}
        />
      )}
      {!scene.replay && !scene.playground && <SaveStatus />}
    </div>
  );
}

function modeHint(scene: Scene): string {
  if (leadOf(scene).role === "branch") return "Answers go to the branch alone.";
  if (scene.panes.some((pane) => pane.role === "branch")) return "Answers go to the original run.";
  if (scene.mode === "game") return "You pick the points on the first map.";
  if (scene.mode === "race") return "Each puts its own questions to the simulated oracle.";
  return `${leadOf(scene).title} asks, and every learner gets the answer.`;
}

/** Says "saved" only when the kernel has confirmed that the last change is on disk. */
function SaveStatus() {
  const { session, scene, ui } = useView();
  const [path, setPath] = useState<string | null>(null);

  if (path !== null) {
    const save = async (event: Event) => {
      event.preventDefault();
      if (!(await session.commit("save", { path }))) return;
      session.set({
        note: `Saved. To resume another day, add store=${JSON.stringify(path)} to the cell.`,
      });
      setPath(null);
    };
    return (
      <form class="lw-save" onSubmit={save}>
        <input
          type="text"
          aria-label="File to save to"
          value={path}
          onInput={(event) => setPath(event.currentTarget.value)}
        />
        <button type="submit" class="lw-button lw-primary">
          Save
        </button>
        <IconButton icon="close" label="Don't save" onClick={() => setPath(null)} />
      </form>
    );
  }

  let [state, text] = scene.store ? ["saved", "saved ✓"] : ["memory", "in memory only"];
  if (ui.silent) [state, text] = ["failed", "disconnected"];
  else if (scene.store && ui.unsaved) [state, text] = ["failed", "last action not stored"];
  else if (scene.store && ui.saving) [state, text] = ["saving", "saving…"];
  const offer = !ui.silent && !inPast(scene) && (!scene.store || ui.unsaved);
  return (
    <span class="lw-save" data-state={state} title={scene.store ?? undefined}>
      {text}
      {offer && (
        <button type="button" class="lw-link" onClick={() => setPath(`${scene.fileStem}.laal`)}>
          {scene.store ? "Save as…" : "Save…"}
        </button>
      )}
    </span>
  );
}

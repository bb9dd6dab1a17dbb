import { useState } from "preact/hooks";
import { Segmented, Select, Slider } from "../chrome/controls";
import type { PlaygroundSetup } from "../link/types";
import { count, percent } from "../state/format";
import { useLookup, useView } from "../state/hooks";
import { runKey } from "../state/scene";
import { DrawingPad } from "./DrawingPad";

const SIZES = [100, 200, 400, 800, 1500, 2000, 3000, 6400, 12000];
const RACERS = ["laal", "random", "ams-loo", "auto"];

/** The playground's controls. Any change starts a new run. */
export function SetupBar({ setup }: { setup: PlaygroundSetup }) {
  const { session, scene } = useView();
  const [panel, setPanel] = useState<"draw" | "code" | null>(null);
  const toggle = (name: typeof panel) => setPanel(panel === name ? null : name);
  const drawn = setup.preset === "drawn";
  const racers = scene.panes.filter((pane) => !pane.role).map((pane) => pane.strategy ?? "laal");
  const game = scene.mode === "game";

  function change(changes: object) {
    session.set({ playing: false, overlay: null, error: null });
    session.deselect();
    session.camera.reset();
    return session.steer("change_setup", changes);
  }

  function arrange(kind: string) {
    if (kind === "game") return change({ mode: "game", strategies: ["laal"] });
    const known = RACERS.filter((name) => scene.constants.strategies.some(([one]) => one === name));
    const lineUp = [...racers, ...known.filter((name) => !racers.includes(name))];
    return change({ mode: "race", strategies: lineUp.slice(0, +kind) });
  }

  return (
    <div class="lw-setup">
      <div class="lw-bar">
        <Select
          label="Data"
          value={setup.preset}
          options={drawn ? [["drawn", "Your drawing"], ...setup.presets] : setup.presets}
          onChoose={(preset) => change({ preset })}
        />
        <button
          type="button"
          class="lw-button"
          aria-pressed={panel === "draw"}
          onClick={() => toggle("draw")}
        >
          Draw
        </button>
        <span class="lw-muted lw-grow">{setup.lesson}</span>
        <Segmented
          label="Arrangement"
          value={game ? "game" : String(racers.length)}
          options={[
            ["1", "Alone"],
            ["2", "Race 2"],
            ["3", "3"],
            ["4", "4"],
            ["game", "You v. LAAL"],
          ]}
          onChoose={arrange}
        />
      </div>
      <div class="lw-bar">
        {!drawn && (
          <>
            <Slider
              label="Points"
              value={SIZES.findIndex((size) => size >= setup.n)}
              min={0}
              max={SIZES.length - 1}
              format={(notch) => count(SIZES[notch])}
              onSlide={(notch) => change({ n: SIZES[notch] })}
            />
            <Slider
              label="Noise"
              value={setup.noise}
              min={0}
              max={0.3}
              step={0.01}
              onSlide={(noise) => change({ noise })}
            />
          </>
        )}
        <Slider
          label="Oracle errs"
          value={setup.oracleNoise}
          min={0}
          max={0.4}
          step={0.05}
          format={percent}
          onSlide={(share) => change({ oracle_noise: share })}
        />
        <span class="lw-grow" />
        <button
          type="button"
          class="lw-button"
          title="Next seed"
          onClick={() => change({ seed: setup.seed + 1 })}
        >
          Seed {setup.seed} ↻
        </button>
        <button type="button" class="lw-button" onClick={() => change({})}>
          Reset
        </button>
        <button
          type="button"
          class="lw-button"
          aria-pressed={panel === "code"}
          onClick={() => toggle("code")}
        >
          Python
        </button>
      </div>
      {panel === "code" && <Code />}
      <div hidden={panel !== "draw"}>
        <DrawingPad
          onUse={(drawing) => {
            setPanel(null);
            change({ preset: "drawn", drawing });
          }}
        />
      </div>
    </div>
  );
}

function Code() {
  const { scene } = useView();
  const code = useLookup<string>("code", {}, { key: runKey(scene) + scene.mode }) ?? "";
  const [copied, setCopied] = useState<string | null>(null);
  return (
    <div class="lw-code">
      <textarea readOnly aria-label="Python for this set-up" rows={6} value={code} />
      {navigator.clipboard && (
        <button
          type="button"
          class="lw-button"
          onClick={() => navigator.clipboard.writeText(code).then(() => setCopied(code))}
        >
          {copied === code ? "Copied ✓" : "Copy"}
        </button>
      )}
    </div>
  );
}

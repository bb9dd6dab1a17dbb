/** The playground's controls. Any change starts a new run. */

import { useState } from "preact/hooks";
import { Segmented, Select, Slider } from "../controls";
import type { Changes, PlaygroundStatus } from "../link/protocol";
import { count, percent } from "../state/format";
import { useLookup, useWidget } from "../state/hooks";

const SIZES = [100, 200, 400, 800, 1500, 2000, 3000, 6400, 12000];
const RACES: [string, string][] = [
  ["1", "Alone"],
  ["2", "Race 2"],
  ["3", "3"],
  ["4", "4"],
];

function useRestart() {
  const { store } = useWidget();
  return (changes: Changes["change_setup"]["args"]) => {
    store.set({ error: null, note: null });
    store.change("change_setup", changes);
  };
}

export function SetupBar({ setup }: { setup: PlaygroundStatus }) {
  const { status, ui, setUi, shows } = useWidget();
  const restart = useRestart();
  const presets = setup.presets.map(({ name, title }) => [name, title] as const);
  const racers = status.tracks.filter(({ role }) => role === "plain").length;
  const opener = (tool: string, title: string) =>
    shows(tool) && (
      <button
        type="button"
        class="lw-button"
        aria-pressed={ui.tool === tool}
        onClick={() => setUi({ tool: ui.tool === tool ? null : tool })}
      >
        {title}
      </button>
    );
  return (
    <div class="lw-setup">
      <Select
        label="Data"
        value={setup.preset}
        options={setup.preset === "drawn" ? [["drawn", "Your drawing"], ...presets] : presets}
        onChoose={(preset) => restart({ preset })}
      />
      <span class="lw-lesson lw-grow">{setup.lesson}</span>
      <Segmented
        label="Arrangement"
        value={status.mode === "game" ? "game" : String(racers)}
        options={[...RACES.slice(0, status.strategies.length), ["game", "You v. LAAL"]]}
        onChoose={(kind) => restart(kind === "game" ? { game: true } : { racers: +kind })}
      />
      {opener("draw", "Draw")}
      {opener("setup", "Set-up")}
      <button type="button" class="lw-button" onClick={() => restart({})}>
        Reset
      </button>
    </div>
  );
}

export function Setup() {
  const { store, status } = useWidget();
  const restart = useRestart();
  const setup = status.playground;
  if (!setup) return null;
  const slide = (changes: Changes["change_setup"]["args"]) => store.steer("change_setup", changes);
  return (
    <>
      {setup.preset !== "drawn" && (
        <>
          <Slider
            label="Points"
            value={SIZES.findIndex((size) => size >= setup.n)}
            min={0}
            max={SIZES.length - 1}
            format={(notch) => count(SIZES[notch])}
            onSlide={(notch) => slide({ n: SIZES[notch] })}
          />
          <Slider
            label="Noise"
            value={setup.noise}
            min={0}
            max={0.3}
            step={0.01}
            onSlide={(noise) => slide({ noise })}
          />
        </>
      )}
      <Slider
        label="Oracle errs"
        value={setup.oracle_noise}
        min={0}
        max={0.4}
        step={0.05}
        format={percent}
        onSlide={(share) => slide({ oracle_noise: share })}
      />
      <p>
        <button
          type="button"
          class="lw-button"
          title="Next seed"
          onClick={() => restart({ seed: setup.seed + 1 })}
        >
          Seed {setup.seed} ↻
        </button>
      </p>
      <Code />
    </>
  );
}

function Code() {
  const { status } = useWidget();
  const key = JSON.stringify([
    status.version,
    status.mode,
    status.tracks.map(({ title }) => title),
  ]);
  const code = useLookup("code", {}, { key }) ?? "";
  const [copied, setCopied] = useState<string | null>(null);
  return (
    <>
      <p class="lw-line">
        <b class="lw-grow">Python</b>
        {navigator.clipboard && (
          <button
            type="button"
            class="lw-button"
            onClick={() => navigator.clipboard.writeText(code).then(() => setCopied(code))}
          >
            {copied === code ? "Copied ✓" : "Copy"}
          </button>
        )}
      </p>
      <textarea class="lw-code" readOnly aria-label="Python for this set-up" value={code} />
    </>
  );
}

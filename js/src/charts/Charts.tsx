import { Segmented } from "../chrome/controls";
import type { Chart } from "../link/types";
import { useLookup, useView } from "../state/hooks";
import { inPast, leadOf, runKey, shows } from "../state/scene";
import { Plot } from "./Plot";

const DELAY_MILLISECONDS = { answering: 350, playing: 900 };

export function Charts() {
  const { session, scene, ui } = useView();
  const delay = DELAY_MILLISECONDS[ui.playing ? "playing" : "answering"];
  const charts = useLookup<Chart[]>("charts", {}, { key: runKey(scene), delay });
  const seek = (step: number) => {
    session.set({ playing: false });
    session.steer("seek", { step });
  };
  return (
    <div class="lw-charts">
      {charts?.map((chart) => (
        <Plot
          key={chart.name}
          chart={chart}
          cursor={inPast(scene) ? leadOf(scene).answers : null}
          onStep={shows(scene, "timeline") ? seek : undefined}
        >
          {chart.name.startsWith("sigma-") && <ObjectiveSwitch pane={+chart.name.slice(6)} />}
        </Plot>
      ))}
    </div>
  );
}

export function ObjectiveSwitch({ pane }: { pane: number }) {
  const { session, scene } = useView();
  const settings = scene.panes[pane]?.settings;
  if (settings?.kind !== "ams" || !shows(scene, "strategy")) return null;
  return (
    <Segmented
      label="The objective that sets σ"
      value={settings.objective}
      options={[
        ["published", "published"],
        ["loo", "repaired"],
      ]}
      onChoose={(objective) => session.ask("tune", { pane, settings: { objective } })}
    />
  );
}

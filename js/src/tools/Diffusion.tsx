import { useState } from "preact/hooks";
import { IconButton, Segmented } from "../chrome/controls";
import type { Edges, Legend } from "../link/types";
import { useLookup, useOverlay, useView } from "../state/hooks";

interface Stage {
  shades: Uint16Array;
  legend: Legend;
  edges: Edges | null;
}

/** Steps through one run of LAClassifier. */
export function Diffusion({ pane }: { pane: number }) {
  const { settings } = useView().scene.panes[pane];
  const t = settings.kind === "laal" ? settings.t : 0;
  const [wanted, setStage] = useState(0);
  const last = 2 * t + 1;
  const stage = Math.min(wanted, last);
  const shown = useLookup<Stage>("diffusion_stage", { pane, stage });
  const legend = shown && { ...shown.legend, caption: "" };
  const emphasis = shown?.edges ? new Uint8Array(shown.shades.length) : undefined;
  useOverlay(shown ? { pane, ...shown, legend, emphasis, alert: true } : null, shown);
  const part = stage === 0 ? 0 : stage <= t ? t : stage === t + 1 ? stage : last;

  return (
    <>
      <div class="lw-bar">
        <Segmented
          label="Part of the classification"
          value={String(part)}
          options={[
            ["0", "1 Answers"],
            [String(t), "2 Diffuse: χ̄"],
            [String(t + 1), "3 Adapt the kernel"],
            [String(last), "4 Diffuse again: χ̂"],
          ]}
          onChoose={(to) => setStage(+to)}
        />
        <IconButton
          icon="back"
          label="Previous stage"
          disabled={!stage}
          onClick={() => setStage(stage - 1)}
        />
        <input
          type="range"
          class="lw-grow"
          aria-label="Stage"
          min={0}
          max={last}
          value={stage}
          onInput={(event) => setStage(event.currentTarget.valueAsNumber)}
        />
        <IconButton
          icon="forward"
          label="Next stage"
          disabled={stage === last}
          onClick={() => setStage(stage + 1)}
        />
      </div>
      <p class="lw-narration" aria-live="polite">
        {shown?.legend.caption}
      </p>
    </>
  );
}

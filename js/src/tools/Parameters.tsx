import { Slider } from "../chrome/controls";
import { count, figure } from "../state/format";
import { useLookup, useView } from "../state/hooks";
import { inPast } from "../state/scene";

export function Parameters({ pane }: { pane: number }) {
  const { session, scene } = useView();
  const { settings } = scene.panes[pane];
  const parts = useLookup<{ count: number; unanswered: number }>("components", { pane });
  if (settings.kind !== "laal") return null;
  const tune = (changes: object) => session.steer("tune", { pane, settings: changes });
  const { k, t, sigma2 } = settings;

  if (inPast(scene)) {
    return (
      <p class="lw-line">
        The past can't be changed.
        <button type="button" class="lw-button" onClick={() => session.ask("branch")}>
          Branch from here to try other parameters
        </button>
      </p>
    );
  }
  return (
    <>
      <div class="lw-columns">
        <div>
          <Slider
            label="k"
            value={k}
            min={1}
            max={Math.max(40, k)}
            onSlide={(to) => tune({ k: to })}
          />
          <p class="lw-hint">Neighbours of each point in the graph.</p>
        </div>
        <div>
          <Slider
            label="t"
            value={t}
            min={1}
            max={Math.max(30, t)}
            onSlide={(to) => tune({ t: to })}
          />
          <p class="lw-hint">Diffusion steps: how far a label reaches.</p>
        </div>
        <div>
          <Slider
            label="σ₂"
            value={sigma2 === "median" ? 0 : Math.round(10 * Math.log10(sigma2))}
            min={-40}
            max={10}
            format={(power) => (sigma2 === "median" ? sigma2 : figure(10 ** (power / 10)))}
            onSlide={(power) => tune({ sigma2: +(10 ** (power / 10)).toPrecision(3) })}
          />
          <p class="lw-hint">Smaller cuts harder where χ̄ changes.</p>
        </div>
      </div>
      {parts && parts.count > 1 && (
        <p class="lw-problem" role="status">
          The graph falls into {count(parts.count)} components, {count(parts.unanswered)} of them
          without an answer. No label crosses between them; a larger k joins them.
        </p>
      )}
    </>
  );
}

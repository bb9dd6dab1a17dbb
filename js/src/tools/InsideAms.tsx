import { useState } from "preact/hooks";
import { ObjectiveSwitch } from "../charts/Charts";
import { Plot } from "../charts/Plot";
import { Slider } from "../chrome/controls";
import type { Chart, Legend } from "../link/types";
import { count, figure, percent } from "../state/format";
import { useLookup, useOverlay, useView } from "../state/hooks";

interface Inside {
  charts: Chart[];
  rejected: { row: number; gain: number; delta_q: number; probability: number }[];
  traces: Record<"sigma" | "sigma_low" | "sigma_high" | "temperature", number>;
}

const NOTCHES = 60;

export function InsideAms({ pane }: { pane: number }) {
  const { session } = useView();
  const [tried, setTried] = useState<number | null>(null);
  const inside = useLookup<Inside>("inside_ams", { pane }, { delay: 100 });
  const trial = useLookup<{ shades: Uint16Array; legend: Legend }>(
    "try_sigma",
    tried === null ? null : { pane, sigma: tried },
  );
  useOverlay(trial ? { pane, ...trial } : null, trial);
  if (!inside) return <p class="lw-hint">Working out both objectives…</p>;

  const { sigma, sigma_low: low, sigma_high: high, temperature } = inside.traces;
  const sigmaAt = (notch: number) => low * (high / low) ** (notch / NOTCHES);
  return (
    <>
      <div class="lw-bar">
        <ObjectiveSwitch pane={pane} />
        <Slider
          label="Try σ"
          value={Math.round((NOTCHES * Math.log((tried ?? sigma) / low)) / Math.log(high / low))}
          min={0}
          max={NOTCHES}
          format={() => figure(tried ?? sigma)}
          onSlide={(notch) => setTried(sigmaAt(notch))}
        />
        {tried !== null && (
          <button type="button" class="lw-link" onClick={() => setTried(null)}>
            back to the fitted σ = {figure(sigma)}
          </button>
        )}
      </div>
      <div class="lw-columns">
        {inside.charts.map((chart) => (
          <Plot key={chart.name} chart={chart} cursor={tried ?? sigma} />
        ))}
        <div class="lw-scroll">
          <h4>Temperature {figure(temperature)}</h4>
          {inside.rejected.length === 0 ? (
            <p class="lw-hint">No candidate was turned down for this query.</p>
          ) : (
            <table class="lw-table" aria-label="Rejected candidates">
              <thead>
                <tr>
                  <th>turned down</th>
                  <th class="lw-number">gain</th>
                  <th class="lw-number">ΔQ</th>
                  <th class="lw-number">chance</th>
                </tr>
              </thead>
              <tbody>
                {inside.rejected.map(({ row, gain, delta_q, probability }) => (
                  <tr key={row}>
                    <td>
                      <button type="button" class="lw-link" onClick={() => session.select(row)}>
                        row {count(row)}
                      </button>
                    </td>
                    <td class="lw-number">{figure(gain)}</td>
                    <td class="lw-number">{figure(delta_q)}</td>
                    <td class="lw-number">{percent(probability)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </div>
      </div>
    </>
  );
}

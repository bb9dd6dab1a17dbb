import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ChartLine, ChartSpec, TrackStatus } from "../link/protocol";
import { CAUSES } from "../state/causes";
import { useLookup, useSize, useWidget } from "../state/hooks";
import { letterOf, revisionOf, titleOf } from "../state/status";
import { tickText } from "./axes";
import { Plot } from "./Plot";

interface ChartProps {
  track: TrackStatus;
  name: string;
  /** In place of the chart's own title. */
  heading?: ComponentChildren;
}

// The map and the card come first, and answers in quick succession share one redrawing.
const DELAY = 90;
/** These have a line for each map. */
const OF_EVERYONE = ["accuracy", "reached", "flips", "hits"];

export function Chart({ track, name, heading }: ChartProps) {
  const { status, shared, ui, shows } = useWidget();
  const box = useRef<HTMLDivElement>(null);
  const size = useSize(box);
  const isHidden = status.blind && name !== "hits"; // which shows answers alone
  const [asked, setAsked] = useState(0);
  const when = { key: `${revisionOf(status)};${asked}`, delay: DELAY };
  const found = useLookup("chart", isHidden ? null : { track: track.id, name }, when);
  useEffect(() => {
    if (found?.pending) setAsked(asked + 1);
  }, [found]);
  const spec = found?.name === name ? found : undefined;
  const title = track.charts.find((chart) => chart.name === name)?.title;
  const isOfOne = status.tracks.length > 1 && !OF_EVERYONE.includes(name);
  const whose = isOfOne && `${letterOf(status, track)}: ${titleOf(track)}`;
  const bars = spec?.lines.find((line) => line.style === "bars");
  const tried = shared.trial?.track === track.id ? shared.trial.value : undefined;
  const cursor = spec?.x_title === track.radius?.name ? (tried ?? track.radius?.value) : undefined;
  return (
    <figure class="lw-figure" data-part={name} aria-busy={!spec || spec.pending}>
      <figcaption>
        {heading ?? <h4>{title}</h4>}
        <span class="lw-note" title={spec?.note}>
          {whose && <b style={{ color: track.ink[ui.theme] }}>{whose}. </b>}
          {spec?.note}
          {name === CAUSES && shows("layers") && "Click a band to see its rows."}
        </span>
      </figcaption>
      <div ref={box} class="lw-plot">
        {spec && bars && <Bars spec={spec} line={bars} />}
        {spec && !bars && size.width > 0 && <Plot spec={spec} size={size} cursor={cursor} />}
        {!spec && title && !isHidden && <p class="lw-idle lw-pending">Working it out…</p>}
        {!title && track.reached !== null && (
          <p class="lw-hint">{track.title} has no such chart.</p>
        )}
      </div>
    </figure>
  );
}

function Bars({ spec, line }: { spec: ChartSpec; line: ChartLine }) {
  const { ui } = useWidget();
  const largest = Math.max(...line.y.map((value) => Math.abs(value ?? 0))) || 1;
  const kind = [spec.x_scale, spec.y_scale].includes("share") ? "share" : "linear";
  return (
    <ol class="lw-bars">
      {line.labels.map((label, i) => (
        <li key={i}>
          <span class="lw-name" title={label}>
            {label}
          </span>
          <i
            style={{
              width: `${(100 * Math.abs(line.y[i] ?? 0)) / largest}%`,
              background: line.ink[ui.theme],
            }}
          />
          <span class="lw-muted">{tickText(+(line.y[i] ?? 0).toPrecision(2), kind)}</span>
        </li>
      ))}
    </ol>
  );
}

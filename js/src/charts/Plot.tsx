import { area, line as linePath } from "d3-shape";
import { useState } from "preact/hooks";
import type { ChartLine, ChartSpec } from "../link/protocol";
import { CAUSES, chooseCause, chosenCause } from "../state/causes";
import { useWidget } from "../state/hooks";
import { inPast } from "../state/status";
import { scaleFor, spread, stacked, ticksOf, tickText } from "./axes";

interface PlotProps {
  spec: ChartSpec;
  size: { width: number; height: number; em: number };
  /** A value of x to mark, where the chart doesn't follow the run. */
  cursor?: number;
}

const LEAST_ANSWERS = 10;
const LETTER_EMS = 0.58;
const LONGEST_LABEL = 16;

const short = (name: string) =>
  name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;

/** Lines on shared axes, each named at its end. What lies after the step on show is faded. */
export function Plot({ spec, size: { width, height, em }, cursor }: PlotProps) {
  const widget = useWidget();
  const { store, status, ui, shows } = widget;
  const [pointer, setPointer] = useState<number | null>(null);
  const { lines, guides } = spec;
  const follows = spec.x_title === "answers";
  const heights = stacked(lines);
  const xs = lines.flatMap((line) => line.x);
  const ends: [number, number] | null = follows ? [0, Math.max(LEAST_ANSWERS, ...xs)] : null;
  const x = scaleFor(spec.x_scale, xs, ends);
  const ys = [...heights.flatMap(({ top }) => top), ...guides.map(({ at }) => at)];
  const y = scaleFor(spec.y_scale, ys, spec.y_range);
  const yTicks = ticksOf(y, spec.y_scale, Math.max(2, Math.floor(height / (3.4 * em))));

  const isPast = (line: ChartLine, i: number) => !(line.steps[i] > status.step);
  // Beside a branch the original fades at the branch's step, and both are named there.
  const branched = status.tracks.some(({ role }) => role === "branch");
  const named = [
    ...lines.flatMap((line, i) => {
      const last = heights[i].top.findLastIndex(
        (height, point) => Number.isFinite(height) && (!branched || isPast(line, point)),
      );
      if (!line.name || line.style === "dots" || last < 0) return [];
      const at = (heights[i].top[last] + (heights[i].floor[last] ?? heights[i].top[last])) / 2;
      return [{ text: short(line.name), at, colour: line.ink[ui.theme], end: line.x[last] }];
    }),
    ...guides
      .filter(({ label }) => label)
      .map(({ label, at }) => ({ text: label, at, colour: "var(--lw-muted)", end: x.domain()[1] })),
  ];
  // Of bands that have melted away, the upper one's name comes first.
  if (lines[0]?.style === "area") named.reverse();
  const room = (texts: string[]) => LETTER_EMS * em * Math.max(0, ...texts.map((t) => t.length));
  const left = 0.5 * em + 0.84 * room(yTicks.map((tick) => tickText(tick, spec.y_scale)));
  const right = width - Math.min(0.7 * em + room(named.map(({ text }) => text)), 0.36 * width);
  const [top, bottom] = [0.5 * em, height - 1.35 * em];
  x.range([left, right]);
  y.range([bottom, top]).clamp(true);
  const labelled = spread(
    named.map(({ at }) => y(at)),
    0.95 * em,
    top,
    bottom - 0.3 * em,
  );

  const stepped = lines.flatMap((line) => line.steps.map((step, i) => ({ step, at: line.x[i] })));
  const nearest = (pixel: number) =>
    stepped.reduce((best, one) =>
      Math.abs(x(one.at) - pixel) < Math.abs(x(best.at) - pixel) ? one : best,
    );
  const now = stepped.filter(({ step }) => step <= status.step).map(({ at }) => at);
  const marked = follows && inPast(status) ? Math.max(0, ...now) : cursor;
  const pointed = pointer !== null && stepped.length ? nearest(pointer) : null;
  const readings = lines.flatMap((line) => {
    const value =
      pointed && line.style !== "dots" ? line.y[line.steps.indexOf(pointed.step)] : null;
    return value == null ? [] : [{ line, text: tickText(+value.toPrecision(3), spec.y_scale) }];
  });

  const hasBands = spec.name === CAUSES && shows("layers");
  const chosen = hasBands ? chosenCause(widget) : null;

  /** A click on the plot goes to that step. One on a band, or on its name, singles out its rows. */
  function click({ offsetX, offsetY }: MouseEvent) {
    if (!stepped.length) return;
    const { step } = nearest(offsetX);
    const isOnName = hasBands && offsetX > x(Math.max(...xs)) + 0.3 * em;
    if (shows("timeline") && !isOnName) store.change("seek", { step });
    if (!hasBands) return;
    const at = lines[0].steps.indexOf(step);
    const name = isOnName
      ? named.find((_, i) => Math.abs(labelled[i] - offsetY) < 0.5 * em)?.text
      : lines.find((line, i) => line.y[at] && offsetY <= bottom && offsetY >= y(heights[i].top[at]))
          ?.name;
    if (name || chosen) chooseCause(widget, name && !(isOnName && name === chosen) ? name : null);
  }

  function mark(line: ChartLine, place: number, until: (i: number) => boolean) {
    const { floor, top: values } = heights[place];
    const colour = line.ink[ui.theme];
    const points = [...values.keys()].filter(until);
    const drawable = (i: number) => Number.isFinite(y(values[i])) && Number.isFinite(values[i]);
    const across = (i: number) => x(line.x[i]);
    if (line.style === "area") {
      const path = area<number>(
        across,
        (i) => y(floor[i]),
        (i) => y(values[i]),
      );
      return (
        <path
          d={path(points) ?? ""}
          fill={colour}
          opacity={chosen && chosen !== line.name ? 0.3 : 0.92}
        />
      );
    }
    if (line.style === "dots") {
      const dots = points.filter(drawable).map((i) => `M${across(i)} ${y(values[i])}h0`);
      return <path d={dots.join("")} stroke={colour} stroke-width={0.32 * em} />;
    }
    const path = linePath<number>(across, (i) => y(values[i])).defined(drawable);
    const dashes = line.style === "dashed" ? `${0.3 * em} ${0.3 * em}` : undefined;
    return (
      <path
        d={path(points) ?? ""}
        stroke={colour}
        stroke-width={0.16 * em}
        stroke-dasharray={dashes}
      />
    );
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the timeline does the same by keyboard
    <svg
      width={width}
      height={height}
      role="img"
      aria-label={spec.title}
      data-seeks={stepped.length > 0 && (hasBands || shows("timeline"))}
      onPointerMove={(event) => setPointer(event.offsetX)}
      onPointerLeave={() => setPointer(null)}
      onClick={click}
    >
      {yTicks.map((tick) => (
        <g key={tick}>
          <path class="lw-rule" d={`M${left} ${y(tick)}H${right}`} />
          <text x={left - 0.3 * em} y={y(tick)} text-anchor="end">
            {tickText(tick, spec.y_scale)}
          </text>
        </g>
      ))}
      <path class="lw-axis" d={`M${left} ${bottom}H${right}`} />
      {ticksOf(x, spec.x_scale, Math.max(2, Math.floor(width / (7 * em))), follows)
        .filter((tick) => x(tick) < width - room([spec.x_title]) - 1.2 * em)
        .map((tick) => (
          <text key={tick} x={x(tick)} y={bottom + 0.75 * em} text-anchor="middle">
            {tickText(tick, spec.x_scale)}
          </text>
        ))}
      <text x={width} y={bottom + 0.75 * em} text-anchor="end">
        {spec.x_title}
      </text>
      {guides.map(({ at }) => (
        <path key={at} class="lw-guide" d={`M${left} ${y(at)}H${right}`} />
      ))}
      {spec.switches.map(({ at, label }) => (
        <g key={at}>
          <path class="lw-guide" d={`M${x(at)} ${top}V${bottom}`} />
          <text
            class="lw-halo"
            x={x(at) - 0.3 * em}
            y={bottom - 0.6 * em}
            text-anchor={x(at) > width / 3 ? "end" : "start"}
          >
            {short(label)}
          </text>
        </g>
      ))}
      {now.length < stepped.length && (
        <g opacity={0.22}>{lines.map((line, i) => mark(line, i, () => true))}</g>
      )}
      <g class="lw-lines">
        {lines.map((line, i) => mark(line, i, (point) => isPast(line, point)))}
      </g>
      {named.map(({ text, colour, end }, i) => (
        <text
          key={i}
          class="lw-halo lw-label"
          x={x(end) + 0.4 * em}
          y={labelled[i]}
          style={{ fill: colour }}
        >
          {text}
        </text>
      ))}
      {marked !== undefined && <path class="lw-cursor" d={`M${x(marked)} ${top}V${bottom}`} />}
      {pointed && (
        <g>
          <path class="lw-axis" d={`M${x(pointed.at)} ${top}V${bottom}`} />
          <text class="lw-halo lw-label" x={left + 0.4 * em} y={top + 0.3 * em}>
            at {pointed.at}:
            {readings.map(({ line, text }, i) => (
              <tspan key={i} dx={0.5 * em} style={{ fill: line.ink[ui.theme] }}>
                {text}
              </tspan>
            ))}
          </text>
        </g>
      )}
    </svg>
  );
}

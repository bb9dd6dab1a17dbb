/** The charts of a run, as in laal_widgets/figures/charts.py. */

import type { ChartLine, ChartSpec, Ink, Mark, Replayed, StepNote } from "../link/protocol";
import { median } from "./laal";
import type { Run } from "./run";
import type { Session } from "./session";
import { idOfReplayed, inkOf, inkOfMethod, titleOf } from "./status";

const MEDIAN_WINDOW = 15;
type Measure = "accuracy" | "reached" | "flips";
/** A step, the answers until then, and a height. */
type Point = [number, number, number | null];

function line(
  name: string,
  ink: Ink,
  points: Point[],
  style: ChartLine["style"] = "line",
): ChartLine {
  const [steps, x] = [points.map(([step]) => step), points.map(([, answers]) => answers)];
  return { name, style, ink, x, y: points.map(([, , y]) => y), steps, labels: [] };
}

/** The measures after 0, 1, 2, … steps. */
const curveOf = (run: Run): StepNote[] => [
  ...run.steps.flatMap(({ note }) => note ?? []),
  run.note(),
];

export function chartOf(session: Session, track: number, name: string): ChartSpec | null {
  const replayed = session.replayed.find((one) => idOfReplayed(session, one) === track);
  const own = replayed?.charts.find((chart) => chart.name === name);
  if (own) return { ...own, lines: own.lines.map((one) => upTo(one, session.stepsAsRecorded)) };
  const title = session.live.blank.tracks[0].charts.find((chart) => chart.name === name)?.title;
  const run = session.runs.find(({ id }) => id === track);
  if (!title || (name === "borders" && !run)) return null;
  const axes = { x_title: "answers", x_scale: "linear", y_scale: "linear", y_range: null } as const;
  const drawn =
    run && name === "borders" ? borders(session, run) : measure(session, name as Measure);
  return { name, title, ...axes, guides: [], switches: [], note: "", pending: false, ...drawn };
}

function upTo(whole: ChartLine, step: number): ChartLine {
  const size = whole.steps.filter((one) => one <= step).length;
  const [x, y, steps] = [
    whole.x.slice(0, size),
    whole.y.slice(0, size),
    whole.steps.slice(0, size),
  ];
  return { ...whole, x, y, steps };
}

function measure(session: Session, name: Measure) {
  const [lines, switches]: [ChartLine[], Mark[]] = [[], []];
  const replayed = name === "flips" ? [] : session.replayed;
  for (const run of session.runs) {
    const curve = curveOf(run);
    const titles = curve.map(({ method }) => titleOf(session, method));
    const firsts = [...titles.keys()].filter((step) => titles[step] !== titles[step - 1]);
    const points = curve.map((note, step): Point => [step, note.answers, note[name]]);
    const now = titleOf(session, run.method);
    const own = { plain: now, player: "You", branch: `Branch: ${now}` }[run.role];
    const named = session.runs.length + replayed.length + firsts.length > 2;
    firsts.forEach((first, era) => {
      const part = points.slice(Math.max(first - 1, 0), firsts[era + 1]);
      if (era === firsts.length - 1) lines.push(line(named ? own : "", inkOf(session, run), part));
      else lines.push(line(titles[first], inkOfMethod(session, curve[first].method), part));
      if (first) switches.push({ at: curve[first].answers, label: `to ${titles[first]}` });
    });
  }
  const recorded = ({ statuses }: Replayed) => {
    const points = statuses.map(
      (one, step): Point => [step, one.answers, name === "reached" ? one.reached : one.accuracy],
    );
    return upTo(line(statuses[0].title, statuses[0].ink, points), session.stepsAsRecorded);
  };
  const y_scale: ChartSpec["y_scale"] = name === "flips" ? "linear" : "share";
  return { lines: [...lines, ...replayed.map(recorded)], switches, y_scale };
}

function borders(session: Session, run: Run) {
  const { border_distances: distances, typical_distance: typical } = session.problem;
  const curve = curveOf(run);
  const points = run.steps.flatMap(({ kind, rows }, before): Point[] => {
    const gap = distances?.[rows[0]] ?? NaN;
    const asked = kind === "answer" && rows.length === 1;
    return asked ? [[before + 1, curve[before + 1].answers, Number.isNaN(gap) ? null : gap]] : [];
  });
  const dots = Object.entries(session.live.constants.standings)
    .map(([name, ink]) =>
      line(
        name,
        ink,
        points.filter(([step]) => curve[step - 1].standing === name),
        "dots",
      ),
    )
    .filter(({ x }) => x.length);
  const medians = points.map(([step, answers], place): Point => {
    const recent = points
      .slice(Math.max(place + 1 - MEDIAN_WINDOW, 0), place + 1)
      .flatMap(([, , gap]) => gap ?? []);
    return [
      step,
      answers,
      3 * recent.length < MEDIAN_WINDOW ? null : median(Float64Array.from(recent)),
    ];
  });
  return {
    lines: [...dots, line("median", inkOf(session, run), medians)],
    guides: typical === null ? [] : [{ at: typical, label: "random row" }],
    note: "The distance to the nearest row of another true class.",
  };
}

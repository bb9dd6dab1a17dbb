/** The session's `Status`, as in laal_widgets/widgets/status.py. */

import type {
  Card,
  Ink,
  Method,
  Replayed,
  SliderControl,
  Status,
  TrackStatus,
} from "../link/protocol";
import { count as counted } from "../state/format";
import { count, type Result, type Run, sameMethod, USUAL } from "./run";
import type { Session } from "./session";
import { standingOf } from "./standing";

const MOST_RINGS = 3000;
const RECENT_STEPS = 20;
const SPARE_INKS = 3;
const PHASES = {
  unreached: ["exploring", "No label reaches it, and it is the densest such point."],
  faint: ["exploring", "Labels barely reach it, so it is the least certain."],
  contested: ["refining", "Two classes pull on it almost equally."],
  sure: ["refining", "No point is in much doubt. This one has the smallest |χ̂|."],
};

/** A recorded run's id, which no computed one has. */
export const idOfReplayed = ({ live }: Session, one: Replayed) => -1 - live.replayed.indexOf(one);

export function titleOf(
  { live, problem }: Session,
  { random, graph, t, sigma2, adapt }: Method,
): string {
  const changed = [
    ...problem.graphs[graph].settings,
    ...(t ? [`t=${t}`] : []),
    ...(sigma2 === USUAL.sigma2 ? [] : [`sigma2=${sigma2 || "'median'"}`]),
    ...(adapt === USUAL.adapt ? [] : [`adapt=${adapt ? "'agreement'" : "False"}`]),
  ];
  const { title } = live.blank.strategies[random];
  return changed.length ? `${title}(${changed.join(", ")})` : title;
}

const isListed = (method: Method) => sameMethod(method, { ...USUAL, random: method.random });

/** A listed strategy's own colour, or the muted one. */
export const inkOfMethod = ({ live }: Session, method: Method): Ink =>
  live.inks[isListed(method) ? method.random : 2];

/** A listed strategy's own colour, unless an earlier map has it. */
export function inkOf(session: Session, run: Run): Ink {
  const taken: Ink[] = [];
  for (const { method } of session.runs) {
    const own = isListed(method) ? [inkOfMethod(session, method)] : [];
    taken.push(
      [...own, ...session.live.inks.slice(SPARE_INKS)].filter((ink) => !taken.includes(ink))[0],
    );
  }
  return taken[session.runs.indexOf(run)];
}

export function statusOf(session: Session, notices: string[]): Status {
  const { live, problem, lead, query, selected } = session;
  const [shown, { steps }] = [session.result(lead), lead];
  return {
    ...live.blank,
    version: session.version,
    n: problem.pool.length,
    mode: session.mode,
    sharing: sharing(session),
    lead: lead.id,
    tracks: [
      ...session.runs.map((run) => trackOf(session, run)),
      ...session.replayed.map((one) => replayedTrack(session, one)),
    ],
    layer: session.layer,
    layers: live.blank.layers.filter((layer) => problem.truth || !layer.needs_truth),
    has_truth: problem.truth !== null,
    has_items: problem.contents !== null,
    card:
      query === null
        ? null
        : { ...cardOf(shown, query), reason: why(shown, query)[1], exact: true },
    finished: query === null && lead.role !== "player" ? finished(shown) : null,
    selected: selected === null ? null : cardOf(shown, selected),
    step: session.step,
    steps: steps
      .map(({ kind, note }) => (kind === "answer" ? (note?.standing[0] ?? "?") : "-"))
      .join(""),
    recent_flips: steps.slice(-RECENT_STEPS).flatMap(({ note }) => note?.flips ?? []),
    playing: session.playing,
    pace: session.pace,
    can_undo: session.canUndo,
    can_redo: session.canRedo,
    closed_branch: session.closed.length > 0,
    notices: [...notices, ...setAside(session)],
    playground: problem.playground,
  };
}

function trackOf(session: Session, run: Run): TrackStatus {
  const { live, problem } = session;
  const [result, asker] = [session.result(run), session.asker(run)];
  const { method, answers, read, predicted, settings } = result;
  const query = asker.role === "player" ? null : session.result(asker).query;
  const [blank, ringed] = [live.blank.tracks[0], [...read].slice(-MOST_RINGS)];
  return {
    ...blank,
    id: run.id,
    title: run.role === "player" ? "You" : titleOf(session, method),
    role: run.role,
    ink: inkOf(session, run),
    strategy: isListed(method) ? live.blank.strategies[method.random].name : null,
    locked: run.role === "player" || (session.hasBranch && run.role !== "branch"),
    revision: `${result.serial}:${run.steps.length}`,
    badge: asker === run && query !== null ? why(result, query)[0] : "",
    query,
    answers: read.size,
    bulk: answers.size - read.size,
    reached: result.shareReached,
    accuracy: result.accuracy,
    ring_rows: Uint32Array.from(ringed, ([row]) => row),
    ring_classes: Uint16Array.from(ringed, ([, number]) => problem.classes[number].id),
    classes: problem.classes.map((info, number) => ({
      ...info,
      answered: [...read.values()].filter((one) => one === number).length,
      predicted: count(predicted.length, (row) => predicted[row] === number),
    })),
    controls: controlsOf(result, blank.controls as SliderControl[]),
    charts: blank.charts.filter(
      ({ name }) => problem.truth || !["accuracy", "borders"].includes(name),
    ),
    stages: settings.adapt ? 2 * settings.t + 2 : settings.t + 1,
  };
}

/** The places of the problem's graphs, by rising k. */
export const graphsByK = ({ problem: { graphs } }: { problem: Result["problem"] }): number[] =>
  [...graphs.keys()].sort((one, other) => graphs[one].k - graphs[other].k);

/** The page can't build a graph, so k is a choice among those that it was given. */
function controlsOf(result: Result, sliders: SliderControl[]): TrackStatus["controls"] {
  const [{ method, settings, problem }, order] = [result, graphsByK(result)];
  return sliders.flatMap((slider): TrackStatus["controls"] => {
    if (slider.name === "sigma2") return [{ ...slider, value: method.sigma2 || 1 }];
    if (slider.name === "t")
      return [{ ...slider, value: settings.t, high: Math.max(slider.high, settings.t) }];
    const [{ name, label, hint }, value] = [slider, order.indexOf(method.graph)];
    const options = order.map((place) => `k = ${problem.graphs[place].k}`);
    return order.length > 1 ? [{ kind: "choice", name, label, hint, value, options }] : [];
  });
}

function replayedTrack(session: Session, one: Replayed): TrackStatus {
  const { step } = session.result(session.runs[0]);
  const recorded = one.statuses[step];
  const own = recorded.charts.filter(({ name }) => one.charts.some((chart) => chart.name === name));
  const measures = recorded.charts.filter(({ name }) => ["accuracy", "reached"].includes(name));
  return {
    ...recorded,
    id: idOfReplayed(session, one),
    title: `${recorded.title} (replayed)`,
    locked: true,
    revision: `${step}`,
    // A ring round a row that the student isn't asked would be a question never put.
    query: session.mode === "shared" && !session.hasBranch ? session.query : recorded.query,
    charts: [...own, ...measures],
    own_charts: own.length,
    stages: 0,
    has_table: false,
  };
}

function setAside(session: Session): string[] {
  const { live, stepsAsRecorded: step } = session;
  if (!live.replayed.length || session.problem !== live.problems[0] || session.replayed.length)
    return [];
  const cause =
    step < live.script.length
      ? `your answers depart from it after step ${step}`
      : `it ends at step ${step}`;
  return [`AMS's recording is set aside: ${cause}. Undo, or go back, to see it again.`];
}

/** A badge and a sentence. */
function why({ belief, method, answers }: Result, row: number): string[] {
  if (method.random) return ["at random", "It was drawn at random."];
  if (new Set(answers.values()).size > 1 || !belief.reached[row])
    return PHASES[standingOf(belief, row)];
  return ["exploring", "Only one class is known, and this point has the least evidence for it."];
}

function cardOf(result: Result, row: number): Card {
  const { problem, belief, answers, read } = result;
  const score = (number: number) => belief.scores[number][row];
  const likely = belief.reached[row]
    ? [...problem.classes.keys()].sort((one, other) => score(other) - score(one))
    : [];
  return {
    row,
    ...(problem.contents?.[row] ?? { index_label: null, item: null, summary: "", bare: true }),
    standing: standingOf(belief, row),
    reason: "",
    exact: false,
    answer: result.idOf(read.get(row)),
    likely: likely.map((number) => problem.classes[number].id),
    truth: result.idOf(problem.truth?.[row]),
    neighbours: [],
    opinions: [],
    blind: false,
    guess: null,
    bulk: read.has(row) ? null : result.idOf(answers.get(row)),
    second_look: false,
  };
}

function sharing(session: Session): string {
  const { lead, told, mode, replayed } = session;
  if (lead.role === "branch") return "Answers go to the branch alone.";
  if (session.hasBranch) return "Answers go to the original run.";
  if (mode === "game") return "You pick the points on the first map.";
  if (replayed.length) return "AMS is a recording, shown while your answers match it.";
  if (told.length === 1) return "";
  if (!session.asksForAll) return "Each asks the simulated oracle for itself.";
  const asker = titleOf(session, session.result(lead).method);
  const alike = new Set(told.map((run) => [...session.result(run).answers].join())).size === 1;
  return alike
    ? `${asker} asks, and all get the answer.`
    : `${asker} asks for all, but earlier answers differ.`;
}

function finished({ problem, skipped, answers }: Result): string {
  const scope = problem.pool.every(Boolean) ? "Every row" : "Every row of the pool";
  const left = [...skipped].filter((row) => !answers.has(row)).length;
  return `${scope} is ${left ? `answered or skipped (${counted(left)})` : "answered"}: nothing is left to ask.`;
}

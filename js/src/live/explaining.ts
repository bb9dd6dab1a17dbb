/** Why LAAL believes and asks what it does, as in laal_widgets/widgets/actions/explaining.py. */

import type { Hovered, Inspection, Live, Pieces, StagePicture, Strip } from "../link/protocol";
import { components, edgeList, hopCounts } from "./graph";
import { beliefOf } from "./laal";
import { Painter } from "./layers";
import type { Result } from "./run";
import { agreement, standingOf } from "./standing";

const WEAKENED = 0.01;
const CAUSES_SHOWN = 6;
const SHARE_DIGITS = 4;

export function hover(result: Result, row: number): Hovered {
  const { belief, problem } = result;
  const contents = problem.contents?.[row];
  const entry = {
    row,
    summary: contents?.summary ?? "",
    image: contents?.item?.image ?? null,
    pixelated: contents?.item?.pixelated ?? false,
    answer: result.idOf(result.read.get(row)),
    predicted: result.idOf(result.predicted[row]),
    suggested: null,
    by: "",
  };
  return {
    entry,
    standing: standingOf(belief, row),
    margin: belief.margins[row],
    agreement: agreement(belief, row),
  };
}

export function pieces({ graph, answers }: Result): Pieces {
  const firsts = components(graph);
  const total = new Set(firsts).size;
  return { total, unanswered: total - new Set([...answers.keys()].map((row) => firsts[row])).size };
}

/** The answers; χ̄'s t steps; the adapted kernel; and χ̂'s t steps. */
export function stage(live: Live, result: Result, wanted: number): StagePicture {
  const { graph, adapted, settings } = result;
  const { t } = settings;
  const place = Math.min(wanted, settings.adapt ? 2 * t + 1 : t);
  function drawn(title: string, caption: string, weights: Float64Array, steps: number) {
    const picture = new Painter(live, result).belief(
      beliefOf(result.mass(weights, steps)),
      caption,
    );
    return { place, title, picture, edges: null, hops: steps || null };
  }
  if (!place)
    return drawn("answers", "The answers: ±1 where a row has one, else 0.", graph.weights, 0);
  if (place <= t) {
    const caption = `χ̄, step ${place} of ${t}: each point takes the mean of its neighbours.`;
    return drawn(`χ̄, step ${place}`, caption, graph.weights, place);
  }
  const step = place - t - 1;
  if (step) {
    const caption = `χ̂, step ${step} of ${t}: the same diffusion afresh, on the adapted edges.`;
    return drawn(step === t ? "χ̂" : `χ̂, step ${step}`, caption, adapted, step);
  }
  const losses = adapted.map((weight, edge) => 1 - weight / graph.weights[edge]);
  const edges = edgeList(
    graph,
    losses.map((loss) => (loss > WEAKENED ? loss : 0)),
  );
  const caption = `In red: the edges that lose over ${100 * WEAKENED}%, as χ̄ changes across them.`;
  return { ...drawn("weakened", caption, graph.weights, t), edges, hops: null };
}

/** How the last answer spread. */
export function strip(live: Live, result: Result): Strip {
  const { t, adapt } = result.settings;
  const places = new Set([1, Math.floor((t + 2) / 3), t, ...(adapt ? [t + 1, 2 * t + 1] : [])]);
  const last = [...result.answers.keys()].slice(-1);
  const hops = hopCounts(result.graph, last, Math.min(t, 255));
  const reached = Uint32Array.from(hops.keys()).filter((row) => hops[row] >= 0);
  return {
    stages: [...places].map((place) => stage(live, result, place)),
    row: last[0] ?? null,
    reached,
    hops: Uint8Array.from(reached, (row) => hops[row]),
  };
}

export function inspect(result: Result, row: number): Inspection {
  const { graph, belief, predicted, ranking, problem } = result;
  const start = graph.starts[row];
  const neighbours = [...graph.tails.subarray(start, graph.starts[row + 1])].map(
    (other, place) => ({
      row: other,
      predicted: result.idOf(predicted[other]),
      before: graph.weights[start + place],
      after: result.adapted[start + place],
    }),
  );
  return {
    row,
    standing: standingOf(belief, row),
    predicted: result.idOf(predicted[row]),
    truth: result.idOf(problem.truth?.[row]),
    margin: belief.margins[row],
    evidence: belief.evidence[row],
    rank: ranking.indexOf(row) + 1 || null,
    ranked: ranking.length,
    neighbours: neighbours.sort((one, other) => other.before - one.before),
    ...causes(result, row),
  };
}

/** The wrong rows, the surest mistakes first. */
export function mistakes(result: Result): number[] {
  const { margins } = result.belief;
  return [...margins.keys()]
    .filter((row) => result.isWrong(row))
    .sort((one, other) => margins[other] - margins[one]);
}

function causes(result: Result, asked: number) {
  const { answers, belief, problem } = result;
  const sizes = result.contributions(asked);
  const all = [...answers]
    .map(([row, number], place) => ({ row, number, size: sizes[place] }))
    .filter(({ size }) => size > 0)
    .sort((one, other) => other.size - one.size);
  const visible = all.filter(({ size }) => size > all[0].size / 10 ** (SHARE_DIGITS - 1));
  const top = visible.slice(0, CAUSES_SHOWN);
  const signed = all.map(({ number, size }) => (number === belief.best[asked] ? size : -size));
  const texts = printedSum([...signed.slice(0, top.length), sum(signed.slice(top.length))]);
  return {
    causes: top.map(({ row, number, size }, place) => ({
      row,
      answer: problem.classes[number].id,
      lie: (problem.truth?.[row] ?? -1) >= 0 && problem.truth?.[row] !== number,
      share: texts[place],
      size: size / top[0].size,
    })),
    others: all.length - top.length,
    others_share: texts[top.length],
    total_share: texts[top.length + 1],
  };
}

const sum = (values: number[]) => values.reduce((one, other) => one + other, 0);

/** The parts and then their sum, rounded so that the printed numbers add up too. */
function printedSum(parts: number[]): string[] {
  const power = Math.floor(Math.log10(Math.max(...parts.map(Math.abs)) || 1));
  const exact = parts.map((part) => part / 10 ** (power + 1 - SHARE_DIGITS));
  const units = exact.map(Math.floor);
  const byLoss = [...units.keys()].sort(
    (one, other) => units[one] - exact[one] - (units[other] - exact[other]),
  );
  for (const place of byLoss.slice(0, Math.round(sum(exact) - sum(units)))) units[place]++;
  const [decimals, suffix] =
    power > -3 ? [SHARE_DIGITS - 1 - power, ""] : [SHARE_DIGITS - 1, `e${power}`];
  return [...units, sum(units)].map((whole) =>
    `${(whole / 10 ** decimals).toFixed(decimals)}${suffix}`.replaceAll("-", "−"),
  );
}

/** The ways to colour a map, as in laal_widgets/figures/layers.py and shading.py. */

import type { Legend, Live, Picture } from "../link/protocol";
import { count as counted } from "../state/format";
import { hopCounts } from "./graph";
import type { Belief } from "./laal";
import { count, type Result, type Run } from "./run";
import { agreement, evidenceScale } from "./standing";

const SMALLEST_SHOWN = 1e-12;

export const legendOf = (caption: string, hues: Legend["hues"], gap: string): Legend => ({
  caption,
  hues,
  gap,
  keys: [],
  ramp: null,
});

/** As Python writes it, with two digits or more in the exponent. */
const scientific = (value: number, digits: number): string =>
  value.toExponential(digits).replace(/(e.)(\d)$/, "$10$2");

/** Halves go to the even side, as in NumPy. */
function level(share: number, levels: number): number {
  const exact = Math.min(Math.max(share || 0, 0), 1) * (levels - 1);
  return exact % 2 === 0.5 ? exact - 0.5 : Math.round(exact);
}

export class Painter {
  /** The least and the greatest value that a numeric layer has shown. */
  ends: number[] = [];
  hasGaps = false;

  /** `others` have painted the maps that share the legend. */
  constructor(
    private readonly live: Live,
    private readonly result: Result,
    private readonly others: Painter[] = [],
  ) {}

  layer(name: string, run: Run): Picture {
    const { result } = this;
    const { belief, first, graph, problem, answers } = result;
    switch (name) {
      case "raw":
        return this.raw();
      case "changes":
        return this.changes(run.result(Math.max(result.step - 1, 0)));
      case "errors":
        return this.errors();
      case "first":
        return this.belief(first, "χ̄: the first diffusion.");
      case "difference":
        return this.difference();
      case "query":
        return this.ranks();
      case "reach": {
        const hops = hopCounts(graph, answers.keys(), result.settings.t);
        return this.quantity(
          (row) => (hops[row] < 0 ? NaN : hops[row]),
          "Edges to the nearest answer.",
          "unreached",
        );
      }
      case "degree":
        return this.quantity(
          (row) => graph.degrees[row] || NaN,
          "The sum of a point's edge weights.",
          "no edges",
        );
      case "order": {
        const order = new Map([...answers.keys()].map((row, place) => [row, place + 1]));
        return this.quantity(
          (row) => order.get(row) ?? NaN,
          "The order of the answers.",
          "not asked",
        );
      }
      case "truth": {
        const shades = this.shades((row) => this.shade(problem.truth?.[row] ?? -1, 1));
        return {
          shades,
          legend: legendOf("The true classes, which no strategy sees.", "classes", ""),
        };
      }
      default: {
        const long =
          "The graph is built in the data's space, not in this picture: edges can look long.";
        return this.belief(belief, name === "edges" && problem.projected ? long : "");
      }
    }
  }

  belief(belief: Belief, caption: string): Picture {
    const { reached, best, evidence } = belief;
    const place = evidenceScale(belief);
    const shades = this.shades((row) =>
      this.shade(
        reached[row] ? best[row] : -1,
        place(evidence[row]),
        evidence[row] > 0 ? agreement(belief, row) : 1,
      ),
    );
    return { shades, legend: legendOf(caption, "belief", "unreached") };
  }

  private raw(): Picture {
    const { reached, best, margins } = this.result.belief;
    const largest = margins.reduce((one, other) => Math.max(one, other)) || 1;
    const shades = this.shades((row) =>
      this.shade(reached[row] ? best[row] : -1, margins[row] / largest),
    );
    const caption = "χ̂ on a linear scale: palest at 0. It is tiny a few steps from an answer.";
    return { shades, legend: legendOf(caption, "classes", "unreached") };
  }

  private errors(): Picture {
    const { result, live } = this;
    const { levels, fades } = live.constants;
    const alert = (live.alert_slot + 1) * levels;
    const shades = this.shades((row) =>
      result.isWrong(row) ? alert - fades : this.shade(result.predicted[row], 0),
    );
    const wrong = count(shades.length, (row) => result.isWrong(row));
    const keys = [{ label: `wrong (${counted(wrong)})`, shade: alert - 1 }];
    return { shades, legend: { ...legendOf("", "classes", "unreached"), keys } };
  }

  private changes(before: Result): Picture {
    const { predicted, belief, step } = this.result;
    const tally = { flipped: 0, fresh: 0, touched: 0 };
    const strengths = { flipped: 1, fresh: 0.4, touched: 0 };
    const shades = this.shades((row) => {
      const [was, then] = [before.predicted[row], before.belief.evidence[row]];
      const moved = Math.abs(belief.evidence[row] - then) > 1e-9 * then;
      if (predicted[row] < 0 || (predicted[row] === was && !moved)) return this.shade(-1, 0);
      const kind = was < 0 ? "fresh" : predicted[row] === was ? "touched" : "flipped";
      tally[kind]++;
      return this.shade(predicted[row], strengths[kind]);
    });
    const [flipped, fresh, touched] = Object.values(tally).map(counted);
    const caption = `Strong: ${flipped} flipped. Medium: ${fresh} first reached. Pale: ${touched} only touched.`;
    return { shades, legend: legendOf(step ? caption : "No answer yet.", "classes", "untouched") };
  }

  private difference(): Picture {
    const { belief, first } = this.result;
    const gaps = belief.evidence.map((_, row) =>
      Math.max(
        ...belief.scores.map((scores, number) => Math.abs(scores[row] - first.scores[number][row])),
      ),
    );
    const least = SMALLEST_SHOWN * gaps.reduce((one, other) => Math.max(one, other));
    const power = (row: number) => (gaps[row] > least ? Math.log10(gaps[row]) : NaN);
    return this.quantity(power, "What adaptation changed. Log scale.", "no change", (end) =>
      scientific(10 ** end, 0),
    );
  }

  private ranks(): Picture {
    const ranks = new Map(this.result.ranking.map((row, place) => [row, place + 1]));
    const { shades, legend } = this.quantity(
      (row) => -Math.sqrt(ranks.get(row) ?? NaN),
      "Each point's rank as the next query.",
      "",
      (end) => counted(Math.round(end ** 2)),
    );
    return { shades, legend: { ...legend, gap: "not ranked" } };
  }

  /** A sequential ramp over the values that aren't NaN. */
  private quantity(
    value: (row: number) => number,
    caption: string,
    gap: string,
    format = (end: number) => end.toLocaleString("en-US", { maximumSignificantDigits: 4 }),
  ): Picture {
    const { quantity_slot, levels, gap_shade } = this.live.constants;
    const values = new Float64Array(this.result.graph.n).map((_, row) => value(row));
    const shown = values.filter(Number.isFinite).sort();
    this.ends = shown.length ? [shown[0], shown[shown.length - 1]] : [];
    this.hasGaps = shown.length < values.length;
    const all = [this, ...this.others];
    const ends = all.flatMap((one) => one.ends);
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    const shades = this.shades((row) =>
      Number.isFinite(values[row])
        ? quantity_slot * levels + level((values[row] - low) / (high - low), levels)
        : gap_shade,
    );
    const ramp = ends.length ? { low: format(low), high: format(high) } : null;
    return {
      shades,
      legend: { ...legendOf(caption, "other", all.some((one) => one.hasGaps) ? gap : ""), ramp },
    };
  }

  private shades(shade: (row: number) => number): Uint16Array {
    return new Uint16Array(this.result.graph.n).map((_, row) => shade(row));
  }

  /** A class's colour, paler as `strength` falls from 1 and greyer as `agreed` does. */
  private shade(number: number, strength: number, agreed = 1): number {
    const { levels, fades, class_slots, gap_shade } = this.live.constants;
    if (number < 0) return gap_shade;
    const slot = this.result.problem.classes[number].id % class_slots;
    return slot * levels + level(agreed, levels / fades) * fades + level(strength, fades);
  }
}

/** How well a belief knows a row, as in laal_widgets/strategies/standing.py. */

import type { Hovered } from "../link/protocol";
import type { Belief } from "./laal";

const CONTESTED = 0.5;
const FAINT = 0.4;
const SAMPLED_ROWS = 2000;
const SCALE_QUANTILES = [0.03, 0.85];

export const agreement = ({ margins, evidence }: Belief, row: number): number =>
  Math.min(margins[row] / (evidence[row] || 1), 1);

type Scale = (amount: number) => number;
const scales = new WeakMap<Belief, Scale>();

/** Places evidence from 0, as faint as any, to 1. */
export function evidenceScale(belief: Belief): Scale {
  const scale = scales.get(belief) ?? scaleOf(belief.evidence);
  scales.set(belief, scale);
  return scale;
}

function scaleOf(evidence: Float64Array): Scale {
  const stride = 1 + Math.floor(evidence.length / SAMPLED_ROWS);
  const sample = evidence.filter((amount, row) => row % stride === 0 && amount > 0).sort();
  const [least, high] = SCALE_QUANTILES.map((share) => {
    const amount = sample[Math.floor(share * sample.length)] ?? 1;
    return Math.round(4 * Math.log10(Math.max(amount, 1e-300))) / 4;
  });
  const low = Math.min(least, high - 1);
  return (amount) => Math.min(Math.max((Math.log10(amount) - low) / (high - low), 0), 1);
}

export function standingOf(belief: Belief, row: number): Hovered["standing"] {
  if (!belief.reached[row]) return "unreached";
  if (belief.evidence[row] > 0 && agreement(belief, row) < CONTESTED) return "contested";
  return evidenceScale(belief)(belief.evidence[row]) < FAINT ? "faint" : "sure";
}

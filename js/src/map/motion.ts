/** The map's two animations. Each gives what to draw at a moment, until it is `over`. */

import type { MapUpdate, Spread } from "../link/protocol";

const GLIDE_MILLISECONDS = 900;
const MOST_GLIDING = 200_000;

export const motionAllowed = (): boolean => !matchMedia("(prefers-reduced-motion: reduce)").matches;

/** From PCA's positions to UMAP's. */
export class Glide {
  private readonly began = performance.now();

  constructor(
    private readonly from: Uint16Array,
    private readonly to: Uint16Array,
  ) {}

  get over(): boolean {
    return this.to.length > 2 * MOST_GLIDING || performance.now() > this.began + GLIDE_MILLISECONDS;
  }

  positions(): Uint16Array {
    const time = Math.min(1, (performance.now() - this.began) / GLIDE_MILLISECONDS);
    const eased = time * time * (3 - 2 * time);
    return this.from.map((start, i) => start + eased * (this.to[i] - start));
  }
}

/** A new answer's effect, revealed one diffusion step, and so one edge, at a time. */
export class Wave {
  private readonly began = performance.now();

  constructor(
    private readonly before: Uint16Array,
    private readonly patch: MapUpdate,
    readonly spread: Spread,
    private readonly milliseconds: number,
  ) {}

  get step(): number {
    return (
      1 + Math.floor((this.spread.most * (performance.now() - this.began)) / this.milliseconds)
    );
  }

  /** In milliseconds. */
  get untilNextStep(): number {
    return this.began + (this.step * this.milliseconds) / this.spread.most - performance.now();
  }

  get over(): boolean {
    return this.step > this.spread.most;
  }

  shades(): Uint16Array {
    const [shades, step] = [this.before.slice(), this.step];
    this.patch.rows?.forEach((row, i) => {
      if (this.spread.hops[i] <= step) shades[row] = this.patch.shades[i];
    });
    return shades;
  }
}

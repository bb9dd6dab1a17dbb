const MOST_STRIPES = 500;

/** The steps' letters as a CSS gradient. A longer run is sampled. */
export function stripes(steps: string, colourOf: (letter: string) => string): string {
  const length = Math.min(steps.length, MOST_STRIPES);
  const sampled = Array.from({ length }, (_, i) => steps[Math.floor((i * steps.length) / length)]);
  const stops = [...sampled.join("").matchAll(/(.)\1*/g)].map(({ 0: run, 1: letter, index }) => {
    const [from, to] = [index, index + run.length].map((end) => `${(100 * end) / length}%`);
    return `${colourOf(letter)} ${from} ${to}`;
  });
  return `linear-gradient(90deg,${stops.length ? stops : "transparent 0 0"})`;
}

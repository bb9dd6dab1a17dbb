/** Seeded random typing against a slow kernel and a colleague. What was meant must be the log. */

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { classKeys } from "./classKeys";
import { GLANCE, PAUSE } from "./machine";
import { Kernel } from "./testing";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const NEW_NAMES = ["refund", "3d secure", "2fa", "24h line", "1st order", "exchange"];
const [SEEDS, BURSTS] = [60, 40];

interface Typist {
  /** The milliseconds between a name's keys, and before the next burst. */
  keys: [number, number];
  reading: [number, number];
  /** Whether they look for a fresh card before they start to read. */
  waits: boolean;
}

function generator(seed: number) {
  let state = seed * 7919 + 1;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return {
    between: (low: number, high: number) => Math.floor(low + next() * (high - low)),
    pick: <Item>(items: Item[]) => items[Math.floor(next() * items.length)],
  };
}

function job(seed: number, { keys, reading, waits }: Typist) {
  const { between, pick } = generator(seed);
  const kernel = new Kernel(["billing", "login", "delivery"], () => pick([5, 60, 300, 1500]));
  const { store } = kernel;
  const meant: string[] = [];
  let [refused, lastWasAKey] = [0, false];
  let shown = { row: store.card?.row, since: -Infinity };
  const redraw = () => {
    if (store.card?.row !== shown.row) shown = { row: store.card?.row, since: performance.now() };
  };
  store.viewers.add({ part: "card", link: { send() {}, listen: () => () => {} }, redraw });

  /** The keys of one burst, and the class that they mean. A skip means null. */
  function intent(): [string, string | null] {
    const { classes, card } = store;
    const [key, id] = pick([...classKeys(classes)]);
    const known = pick(classes.filter(({ name }) => /^[a-z]/.test(name))).name;
    const fresh = pick(NEW_NAMES);
    return pick<[string, string | null]>([
      [key, classes[id].name],
      [key, classes[id].name],
      [`${key}\n`, classes[id].name],
      ["\n", classes[card?.likely[0] ?? 0].name],
      [`${known.slice(0, 3)}\n`, known],
      [`${fresh}\n`, fresh],
      ["ab\t", null],
    ]);
  }

  for (let burst = 0; burst < BURSTS; burst++) {
    if (between(0, 8) === 0) kernel.colleagueAnswersTheCard();
    while (waits && !store.subject) vi.advanceTimersByTime(20);
    vi.advanceTimersByTime(between(...reading));
    // Whatever follows a number key without a pause is, by definition, part of its burst.
    if (lastWasAKey) vi.advanceTimersByTime(PAUSE);
    const [[text, label], began, said] = [intent(), shown, kernel.remarks.length];
    [...text].forEach((key, place) => {
      if (place) vi.advanceTimersByTime(between(...keys));
      if (place && between(0, 40) === 0) kernel.colleagueAnswersTheCard();
      kernel.press(key);
    });
    lastWasAKey = text.length === 1 && text !== "\n";
    // A name may have been begun by a number key that was refused, and still be given.
    const complained = kernel.remarks.slice(said).some((one) => one.startsWith("Not recorded"));
    const sent = kernel.sent.at(-1) === `${began.row} ${label}`;
    if (sent && kernel.sent.length > meant.length) {
      meant.push(`${began.row} ${label}`);
      expect(performance.now() - began.since, `seed ${seed}`).toBeGreaterThanOrEqual(GLANCE);
    } else {
      expect(complained, `seed ${seed}: ${JSON.stringify(text)} was dropped`).toBe(true);
      refused++;
    }
  }
  kernel.settle();
  expect(kernel.answers, `seed ${seed}`).toEqual(meant);
  expect(new Set(kernel.log.map(({ rows }) => rows[0])).size).toBe(meant.length);
  expect(kernel.names.slice(3).filter((name) => !NEW_NAMES.includes(name))).toEqual([]);
  return refused;
}

const refusedShare = (typist: Typist) =>
  [...Array(SEEDS).keys()].reduce((sum, seed) => sum + job(seed, typist), 0) / (SEEDS * BURSTS);

test("at a human pace the log is what was meant, and hardly a key is refused", () => {
  expect(refusedShare({ keys: [60, 280], reading: [600, 1500], waits: true })).toBeLessThan(0.02);
});

test("in a hurry, each burst answers the row on screen or is refused aloud", () => {
  const share = refusedShare({ keys: [0, 90], reading: [0, 500], waits: false });
  expect(share).toBeGreaterThan(0.1);
  expect(share).toBeLessThan(0.9);
});

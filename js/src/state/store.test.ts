import { expect, test } from "vitest";
import type { MapUpdate } from "../link/protocol";
import { connected } from "../testing";

const update = (serial: number, base: number | null, rows: number[], shades: number[]) =>
  ({
    track: 1,
    serial,
    base,
    rows: base === null ? null : Uint32Array.from(rows),
    shades: Uint16Array.from(shades),
  }) as MapUpdate;

test("patches add up, and a missed one makes the page ask for everything again", () => {
  const { store, sent, tell } = connected();
  tell({ maps: [update(0, null, [], [5, 5, 5]), update(1, 0, [2], [9])] });
  tell({ maps: [update(3, 2, [0], [1])] });
  expect([...(store.maps.get(1)?.shades ?? [])]).toEqual([5, 5, 9]);
  expect(sent.map(({ action }) => action)).toEqual(["hello"]);
});

test("a lookup's reply may come after later ones", async () => {
  const { store, sent, confirm } = connected();
  const [slow, change] = [store.look("code", {}), store.change("resume", {})];
  confirm(sent[1]);
  confirm(sent[0], {}, "late");
  expect([await change, await slow, store.shared.error]).toEqual([true, "late", null]);
});

test("a change that a later one overtakes is reported as lost", async () => {
  const { store, sent, confirm } = connected();
  const [first, second] = [store.edit("undo", {}), store.edit("redo", {})];
  confirm(sent[1]);
  expect([await first, await second, store.saving]).toEqual([false, true, 0]);
  expect(store.shared.error).toMatch("never confirmed");
});

test("a dragged slider sends its first and its last value", async () => {
  const { store, sent, confirm } = connected();
  for (const step of [1, 2, 3]) store.steer("seek", { step });
  confirm(sent[0]);
  await Promise.resolve();
  expect(sent.map(({ args }) => args)).toEqual([{ step: 1 }, { step: 3 }]);
});

test("an undo doesn't overtake a step of the simulated oracle", async () => {
  const { store, sent, confirm } = connected();
  store.simulate();
  store.undo();
  expect(sent.map(({ action }) => action)).toEqual(["simulate"]);
  confirm(sent[0]);
  await new Promise((resume) => setTimeout(resume));
  expect(sent.map(({ action }) => action)).toEqual(["simulate", "undo"]);
});

import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { SILENCE_MILLISECONDS } from "../link/client";
import { card, connected, status } from "../testing";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const upcoming = (patience: number) => ({
  row: 1,
  exact: [{ answer: 0, card: card(10) }],
  fallback: [card(20), card(21)],
  patience,
});

describe("the card on screen", () => {
  test("is the one computed ahead at once, if the answer was foreseen", () => {
    const { store, sent, tell } = connected();
    tell({ upcoming: upcoming(100) });
    store.typing.choose(0, Infinity);
    expect(store.card?.row).toBe(10);
    expect(sent.at(-1)?.args).toMatchObject({ answers: [[1, 0]], shown_next: 10 });
  });

  test("is the kernel's if that comes in time", () => {
    const { store, sent, tell, confirm } = connected();
    tell({ upcoming: upcoming(100) });
    store.typing.choose(1, Infinity);
    expect(store.card?.row).toBe(1);
    confirm(sent[0], { status: status(7) });
    vi.advanceTimersByTime(1000);
    expect([store.card?.row, sent.length]).toEqual([7, 1]);
  });

  test("is a fallback otherwise, which the kernel's late card doesn't replace", () => {
    const { store, sent, tell, confirm } = connected();
    tell({ upcoming: upcoming(100) });
    store.typing.choose(1, Infinity);
    vi.advanceTimersByTime(100);
    expect(sent[1]).toMatchObject({ action: "hold", args: { row: 20 } });
    confirm(sent[0], { status: status(7) });
    expect(store.card?.row).toBe(20);
  });

  test("gets each key until none is left, and no row is dealt twice, while the kernel says nothing", () => {
    const { store, sent, tell } = connected();
    tell({ upcoming: upcoming(0) });
    const seen = [1, 1, 1, 0].map((id) => {
      const row = store.card?.row;
      store.typing.choose(id, Infinity);
      return { answers: [[row, id]] };
    });
    expect(sent.map(({ args }) => args)).toMatchObject(seen.slice(0, 3));
    expect(seen.map(({ answers }) => answers[0][0])).toEqual([1, 20, 21, 21]);
    expect(store.shared.remark?.text).toMatch("isn't here yet");
    vi.advanceTimersByTime(SILENCE_MILLISECONDS);
    expect([store.shared.silent, store.saving]).toEqual([true, 3]);
  });

  test("comes back if its answer is refused", () => {
    const { store, sent, tell } = connected();
    tell({ upcoming: upcoming(0) });
    store.typing.choose(1, Infinity);
    tell({
      status: status(1),
      reply: { id: sent[0].id, result: null, error: "The disk is full." },
    });
    expect(store.card?.row).toBe(1);
    expect(store.shared).toMatchObject({ error: "The disk is full.", unsaved: true });
  });

  test("doesn't move on after an undo that follows the answer at once", () => {
    const { store, sent, tell } = connected();
    tell({ upcoming: upcoming(100) });
    store.typing.choose(1, Infinity);
    store.edit("undo", {});
    vi.advanceTimersByTime(1000);
    expect([store.card?.row, ...sent.map(({ action }) => action)]).toEqual([1, "answer", "undo"]);
  });

  test("stays while the next is computed, but not when nothing is left", () => {
    const { store, tell } = connected();
    tell({ status: status(null, { behind: true }) });
    expect(store.card?.row).toBe(1);
    tell({ status: status(null) });
    expect(store.card).toBeNull();
  });
});

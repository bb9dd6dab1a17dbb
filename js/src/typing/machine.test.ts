import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Kernel } from "./testing";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const opened = (lag = 20) => new Kernel(["billing", "login", "delivery"], () => lag);

describe.each([20, 900])("with a kernel that takes %i ms", (lag) => {
  test.each([
    ["3d secure\n", 0, "3d secure"],
    ["3d secure\n", 120, "3d secure"],
    ["3d secure\n", 500, "3d secure"],
    ["2l\n", 250, "2l"],
    ["123 go\n", 350, "123 go"],
    ["1\n", 0, "billing"],
    ["1\n", 450, "billing"],
    ["12\n\n", 80, "12"],
    ["lo\n", 60, "login"],
  ])("%j at %i ms a key is one answer, for the row on screen", (keys, gap, label) => {
    const kernel = opened(lag);
    kernel.type(keys, gap);
    kernel.settle();
    expect(kernel.answers).toEqual([`0 ${label}`]);
    expect([kernel.store.card?.row, kernel.store.typing.text]).toEqual([1, ""]);
  });

  test("a class can be typed, or given by its key, as soon as it is made", () => {
    const kernel = opened(lag);
    kernel.type("refund\n");
    vi.advanceTimersByTime(100);
    kernel.type("ref\n");
    vi.advanceTimersByTime(300);
    kernel.type("4");
    kernel.settle();
    expect(kernel.answers).toEqual(["0 refund", "1 refund", "2 refund"]);
  });

  test("a name for a selection is for all of it, whatever it begins with", () => {
    const kernel = opened(lag);
    kernel.store.selectRows(Uint32Array.of(5, 9));
    kernel.type("3d\n");
    kernel.settle();
    expect(kernel.answers).toEqual(["5,9 3d"]);
  });
});

test("a known name soon after a number key is for the next row", () => {
  const kernel = opened();
  kernel.type("1", 450);
  kernel.type("del\n");
  kernel.settle();
  expect(kernel.answers).toEqual(["0 billing", "1 delivery"]);
});

test("a typo in a run of number keys takes back one answer, and not the run", () => {
  const kernel = opened();
  kernel.type("121212q", 400);
  kernel.settle();
  expect([kernel.log.length, kernel.store.typing.text]).toEqual([5, "2q"]);
});

test("a key in the box stands for its class, as its button shows", () => {
  const kernel = opened();
  kernel.store.typing.edit("2", performance.now());
  kernel.type("\n");
  kernel.settle();
  expect(kernel.answers).toEqual(["0 login"]);
});

test("a key for a card that has only just come, or has had its answer, is refused aloud", () => {
  const kernel = opened(900);
  kernel.type("\n", 50);
  kernel.type("\n", 100);
  kernel.type("\n");
  kernel.settle();
  expect(kernel.answers).toEqual(["0 billing"]);
  expect(kernel.remarks).toEqual([
    "Not recorded: the next row isn't here yet.",
    "Not recorded: row 1 had only just appeared.",
  ]);
});

test("a key that follows an undo doesn't land on the card that the undo will replace", () => {
  const kernel = opened(900);
  kernel.type("1");
  kernel.settle();
  kernel.store.undo();
  kernel.type("2");
  kernel.settle();
  expect([kernel.answers, kernel.remarks.length, kernel.store.card?.row]).toEqual([[], 1, 0]);
});

test("a colleague takes away neither a draft nor its row", () => {
  const kernel = opened();
  kernel.type("ref");
  kernel.colleagueAnswersTheCard();
  expect([kernel.store.card?.row, kernel.store.typing.text]).toEqual([0, "ref"]);
  kernel.type("und\n");
  kernel.settle();
  expect(kernel.answers).toEqual(["0 refund"]);
});

test("a skip drops the draft", () => {
  const kernel = opened();
  kernel.type("ref\t");
  kernel.settle();
  expect([kernel.answers, kernel.store.typing.text]).toEqual([["0 null"], ""]);
});

test("the rest of a sentence whose box has gone becomes no class", () => {
  const kernel = opened();
  kernel.store.typing.derail("It has gone.", performance.now(), 2000);
  kernel.type("in 2 days\n", 700);
  kernel.type("1");
  kernel.settle();
  expect([kernel.answers, kernel.remarks.length]).toEqual([["0 billing"], 10]);
});

test("nothing is dealt once the kernel has gone, until it is heard from again", () => {
  const kernel = opened();
  kernel.lag = () => 5000;
  kernel.restart();
  kernel.type("12", 700);
  expect([kernel.store.card?.row, kernel.store.saving, kernel.remarks.length]).toEqual([0, 0, 2]);
  kernel.settle();
  kernel.type("1");
  kernel.settle();
  expect(kernel.answers).toEqual(["0 billing"]);
});

import { expect, test } from "vitest";
import { choicesFor, classKeys } from "./classKeys";

const classes = (...names: string[]) =>
  names.map((name, id) => ({ id, name, answered: 0, predicted: 0, definition: "" }));
const keysOf = (...names: string[]) =>
  Object.fromEntries([...classKeys(classes(...names))].map(([key, id]) => [key, names[id]]));
const offered = (typed: string, ...names: string[]) =>
  choicesFor(classes(...names), [], typed).map((one) =>
    typeof one === "string" ? `+${one}` : one.name,
  );

test("a digit's class has that key, and words go by their order", () => {
  expect(keysOf("1", "0")).toEqual({ 0: "0", 1: "1" });
  expect(keysOf("-1", "1")).toEqual({ 0: "-1", 1: "1" });
  expect(keysOf("b", "a")).toEqual({ 1: "b", 2: "a" });
});

test("no key changes its meaning as classes are added, past the tenth too", () => {
  const names = [..."abcdefghijklmn"];
  for (let n = 1; n < names.length; n++) {
    expect(keysOf(...names.slice(0, n + 1))).toMatchObject(keysOf(...names.slice(0, n)));
  }
});

test("a digit that begins a longer name is typed, not taken as an answer", () => {
  expect(keysOf("billing", "access", "2nd line")).toEqual({ 1: "billing", 3: "2nd line" });
  expect(keysOf("1", "2", "12")).not.toHaveProperty("1");
});

test("a name's beginning stands for its class, and any other part doesn't", () => {
  expect(offered("bil", "access", "billing")).toEqual(["billing", "+bil"]);
  expect(offered("spam", "not spam", "other")).toEqual(["+spam", "not spam"]);
  expect(offered("Cafe", "café", "tea")[0]).toBe("café");
  expect(offered("card", "card_lost", "card")).toEqual(["card", "card_lost"]);
});

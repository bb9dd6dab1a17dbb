/** Which key answers with which class, and which classes match what was typed. */

import type { ClassInfo } from "../link/types";

const KEYS = [..."1234567890"];

/** With more classes than number keys, letters search the classes instead of giving commands. */
export const hasMany = (classes: ClassInfo[]): boolean => classes.length > KEYS.length;

/**
 * A class named by a digit has that key; any other has its place in the order, if that is free.
 * Only earlier classes matter, so a new one never takes a key away.
 */
export function classKeys(classes: ClassInfo[]): (string | undefined)[] {
  const free = new Set(KEYS);
  return classes.map(({ name, slot }) => {
    const key = [name, KEYS[slot], ...free].find((wanted) => free.has(wanted));
    if (key) free.delete(key);
    return key;
  });
}

const plain = (text: string): string =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[_\s]+/g, " ")
    .trim();

/** The classes that hold every typed word: an exact match first, then the likeliest. */
export function matching(classes: ClassInfo[], likely: number[], typed: string): number[] {
  const words = plain(typed).split(" ");
  const closeness = (number: number) => {
    const { name } = classes[number];
    if (name === typed.trim()) return 3;
    if (plain(name) === plain(typed)) return 2;
    return +words.every((word) => ` ${plain(name)}`.includes(` ${word}`));
  };
  const order = likely.length === classes.length ? likely : [...classes.keys()];
  return order
    .filter((number) => words.every((word) => plain(classes[number].name).includes(word)))
    .sort((a, b) => closeness(b) - closeness(a));
}

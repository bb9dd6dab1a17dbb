/** Which key answers with which class, and which classes match what was typed. */

import type { ClassInfo } from "../link/types";

const KEYS = [..."1234567890"];

/** With more classes than number keys, letters search the classes instead of giving commands. */
export const hasMany = (classes: ClassInfo[]): boolean => classes.length > KEYS.length;

const isNumber = (name: string): boolean => /^-?\d+(\.\d+)?$/.test(name);
const ownDigit = (name: string): string | undefined => /^(\d)(\.0)?$/.exec(name)?.[1];

/**
 * A class named by a digit has that key, another number has a key from the far end, and any other
 * class has its place in the order. A new class never takes the key of a class named in words.
 */
export function classKeys(classes: ClassInfo[]): (string | undefined)[] {
  // Typing "12" must not answer 1 and then 2.
  if (hasMany(classes) && classes.some(({ name }) => /^\d./.test(name))) return [];
  const firstWord = classes.findIndex(({ name }) => !isNumber(name));
  const numbers = firstWord < 0 ? classes : classes.slice(0, firstWord);
  const reserved = new Set(numbers.map(({ name }) => ownDigit(name)));
  const free = new Set(KEYS);
  return classes.map(({ name, slot }) => {
    const others = isNumber(name) ? KEYS.toReversed() : [KEYS[slot], ...KEYS];
    const wishes = [ownDigit(name), ...others.filter((key) => !reserved.has(key))];
    const key = wishes.find((wish) => wish && free.has(wish));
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

/** Which key answers with which class, and which classes match what was typed. */

import type { ClassInfo } from "../link/protocol";

const KEYS = [..."1234567890"];

/** With more classes than number keys, the likeliest come first. */
export const hasMany = (classes: ClassInfo[]): boolean => classes.length > KEYS.length;

const isNumber = (name: string): boolean => /^-?\d+(\.\d+)?$/.test(name);
const ownDigit = (name: string): string | undefined => /^(\d)(\.0)?$/.exec(name)?.[1];

/**
 * Each key's class id. A class named by a digit has that key, another number has a key from the far
 * end, and any other class has its place in the order. A new class never takes another's key.
 */
export function allKeys(classes: ClassInfo[]): Map<string, number> {
  const firstWord = classes.findIndex(({ name }) => !isNumber(name));
  const numbers = firstWord < 0 ? classes : classes.slice(0, firstWord);
  const reserved = new Set(numbers.map(({ name }) => ownDigit(name)));
  const keys = new Map<string, number>();
  for (const { name, id } of classes) {
    const others = isNumber(name) ? KEYS.toReversed() : [KEYS[id], ...KEYS];
    const wishes = [ownDigit(name), ...others.filter((key) => !reserved.has(key))];
    const key = wishes.find((wish) => wish && !keys.has(wish));
    if (key) keys.set(key, id);
  }
  return keys;
}

/** The keys that answer at once. One that begins a name, as of "12" or "2nd line", needs Enter. */
export function classKeys(classes: ClassInfo[]): Map<string, number> {
  const keys = allKeys(classes);
  for (const { name } of classes) if (!ownDigit(name)) keys.delete(name[0]);
  return keys;
}

const plain = (text: string): string =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[_\s]+/g, " ")
    .trim();

const begins = ({ name }: ClassInfo, typed: string) => plain(name).startsWith(plain(typed));

export const beginsAClass = (classes: ClassInfo[], typed: string): boolean =>
  classes.some((info) => begins(info, typed));

/** The classes that hold every typed word: an exact match first, then the likeliest. */
function matching(classes: ClassInfo[], likely: number[], typed: string): ClassInfo[] {
  const words = plain(typed).split(" ");
  const closeness = ({ name }: ClassInfo) => {
    if (name === typed.trim()) return 3;
    if (plain(name) === plain(typed)) return 2;
    return +words.every((word) => ` ${plain(name)}`.includes(` ${word}`));
  };
  const rank = ({ id }: ClassInfo) => (likely.includes(id) ? likely.indexOf(id) : likely.length);
  return classes
    .filter(({ name }) => !typed || words.every((word) => plain(name).includes(word)))
    .map((info) => ({ info, closeness: typed ? closeness(info) : 0, rank: rank(info) }))
    .sort((one, other) => other.closeness - one.closeness || one.rank - other.rank)
    .map(({ info }) => info);
}

/** What the picker offers, in order: classes, and a typed name as a new class. */
export function choicesFor(
  classes: ClassInfo[],
  likely: number[],
  typed: string,
): (ClassInfo | string)[] {
  const name = typed.trim();
  if (!name && !hasMany(classes)) return classes;
  const found = matching(classes, likely, name);
  if (!name || classes.some((info) => info.name === name)) return found;
  // "spam" must not answer "not spam": only its key or its name's beginning stands for a class.
  const byKey = allKeys(classes).get(name);
  const keyed = classes.filter(({ id }) => id === byKey);
  const first = [...new Set([...keyed, ...found.filter((info) => begins(info, name))])];
  return [...first, name, ...found.filter((info) => !first.includes(info))];
}

/** The classes as this page knows them: the kernel's, with the changes that are on their way to it. */

import type { ClassInfo } from "../link/protocol";

/** A class's id, or a name as typed. */
export type Choice = number | string;

/** A new class if `id` is null, and else another name for that one. */
export interface Naming {
  id: number | null;
  name: string;
}

export function withNamings(known: ClassInfo[], namings: Iterable<Naming>): ClassInfo[] {
  let classes = known;
  for (const { id, name } of namings) {
    const taken = classes.some((info) => info.name === name && info.id !== id);
    if (id !== null) {
      classes = taken
        ? classes.filter((info) => info.id !== id)
        : classes.map((info) => (info.id === id ? { ...info, name } : info));
    } else if (!taken) {
      const next = Math.max(-1, ...[...known, ...classes].map((info) => info.id)) + 1;
      classes = [...classes, { id: next, name, answered: 0, predicted: 0, definition: "" }];
    }
  }
  return classes;
}

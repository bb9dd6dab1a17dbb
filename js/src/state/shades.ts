/** Each map's colours, kept whole from the kernel's patches. */

import type { MapUpdate } from "../link/protocol";

export interface Painted {
  shades: Uint16Array;
  /** The update that brought them. */
  update: MapUpdate;
}

/** Null if the update builds on one that this page never saw. */
export function patched(before: Painted | undefined, update: MapUpdate): Painted | null {
  const { rows, base } = update;
  if (base === null || rows === null) return { shades: update.shades, update };
  if (before?.update.serial !== base) return null;
  const shades = rows.length ? before.shades.slice() : before.shades;
  for (let i = 0; i < rows.length; i++) shades[rows[i]] = update.shades[i];
  return { shades, update };
}

/** The latest frame, with what earlier frames left it: positions, constants and whole shades. */

import type { Constants, Frame, Pane } from "../link/types";

export interface Scene extends Frame {
  positions: Uint16Array;
  constants: Constants;
  panes: ShadedPane[];
}

export interface ShadedPane extends Pane {
  shades: Uint16Array;
}

export function shadesAfter(before: Uint16Array, pane: Pane): Uint16Array {
  if (!pane.patch) return pane.shades ?? before;
  const { rows, shades } = pane.patch;
  if (rows.length === 0) return before;
  const after = before.slice();
  for (let i = 0; i < rows.length; i++) after[rows[i]] = shades[i];
  return after;
}

/** Null if the frame builds on one that this view never saw. */
export function advance(scene: Scene | null, frame: Frame): Scene | null {
  if (frame.base !== null && frame.base !== scene?.serial) return null;
  const positions = frame.positions ?? scene?.positions;
  const constants = frame.constants ?? scene?.constants;
  if (!positions || !constants) return null;
  const panes = frame.panes.map((pane, index) => ({
    ...pane,
    shades: shadesAfter(scene?.panes[index]?.shades ?? new Uint16Array(), pane),
  }));
  return { ...frame, positions, constants, panes };
}

export const leadOf = (scene: Scene): ShadedPane => scene.panes[scene.lead];
export const inPast = (scene: Scene): boolean => scene.step < scene.phases.length;
export const shows = (scene: Scene, part: string): boolean => !scene.hidden.includes(part);

/** Changes when the run does, but not when another of its steps is shown. */
export function runKey(scene: Scene): string {
  const methods = scene.panes.map((pane) => [pane.title, pane.classes.length]);
  return JSON.stringify([scene.stamp.split(":").slice(0, 2), methods]);
}

/** Changes when anything that a tool may have looked up has changed. */
export const stepKey = (scene: Scene): string => `${runKey(scene)}@${scene.step}`;

/** Singling out the wrong rows of one cause. */

import type { TrackStatus } from "../link/protocol";
import type { Widget } from "./hooks";

/** The name of both the layer and the chart. */
export const CAUSES = "causes";

/** A live page has no causes, and a teacher may hide the truth. */
export const hasCauses = ({ shows }: Widget, track: TrackStatus): boolean =>
  shows("truth") && track.charts.some(({ name }) => name === CAUSES);

/** It counts only while the maps show the causes. */
export const chosenCause = ({ status, shared }: Widget): string | null =>
  status.layer === CAUSES ? shared.cause : null;

/** Paint the causes, with all but this one dimmed. Null dims none. */
export function chooseCause({ store, status }: Widget, cause: string | null): void {
  if (store.selection.length) store.selectRows(new Uint32Array());
  store.set({ cause, only: null, stage: null, trial: null });
  if (status.layer !== CAUSES) store.steer("set_layer", { layer: CAUSES });
}

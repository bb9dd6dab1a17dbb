/** What one map shows now: its layer, or what has taken the layer's place. */

import { useMemo } from "preact/hooks";
import type { Edges, Legend, TrackStatus } from "../link/protocol";
import { chosenCause } from "../state/causes";
import { useLookup, useWidget } from "../state/hooks";
import type { Painted } from "../state/shades";
import { startsBordered } from "../state/status";

export interface MapPicture {
  shades: Uint16Array;
  legend: Legend | undefined;
  /** Set if the shades are the layer's. */
  painted: Painted | undefined;
  emphasis: Uint8Array | null;
  edges: Edges | null;
  alertEdges: boolean;
  borders: Uint16Array | null;
}

export function usePicture(track: TrackStatus): MapPicture {
  const widget = useWidget();
  const { store, status, shared, layout, constants, shows } = widget;
  const mine = <T extends { track: number }>(wish: T | null) =>
    wish?.track === track.id ? wish : null;
  const stage = useLookup("stage", mine(shared.stage));
  const trial = useLookup("trial", mine(shared.trial));
  const hasEdges = status.layer === "edges" && !status.blind;
  const graph = useLookup(
    "edges",
    hasEdges && track.reached !== null ? { track: track.id } : null,
    {
      key: JSON.stringify([track.title, track.controls]),
    },
  );
  const bordered =
    (shared.borders ?? startsBordered(status)) &&
    status.has_truth &&
    shows("truth") &&
    layout.kind === "given" &&
    !status.blind;
  const borders = useLookup("borders", bordered ? {} : null, { key: `${status.tracks[0].id}` });
  const blank = useMemo(() => new Uint16Array(status.n).fill(constants.gap_shade), [status.n]);

  const replacement = stage?.picture ?? trial;
  const painted = replacement || status.blind ? undefined : store.maps.get(track.id);
  const shades = replacement?.shades ?? painted?.shades ?? blank;
  const cause = painted?.update.legend.keys.find(({ label }) => label === chosenCause(widget));
  const emphasis = useMemo(() => {
    if (stage?.edges) return new Uint8Array(status.n);
    if (store.selection.length) {
      const flags = new Uint8Array(status.n);
      for (const row of store.selection) flags[row] = 1;
      return flags;
    }
    if (cause && !shared.found) return Uint8Array.from(shades, (shade) => +(shade === cause.shade));
    if (shared.found || shared.only === null) return shared.found;
    const slot = shared.only % constants.class_slots;
    return Uint8Array.from(shades, (shade) => +(Math.floor(shade / constants.levels) === slot));
  }, [
    stage,
    store.selection,
    shared.found,
    shared.only,
    cause?.shade,
    shared.only === null && !cause ? null : shades,
  ]);

  return {
    shades,
    legend: replacement?.legend ?? store.maps.get(track.id)?.update.legend,
    painted,
    emphasis,
    edges: stage?.edges ?? (replacement ? null : (graph ?? null)),
    alertEdges: !!stage?.edges,
    borders: borders ?? null,
  };
}

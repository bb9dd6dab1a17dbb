import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { IconButton } from "../controls";
import type { StagePicture, Strip, TrackStatus } from "../link/protocol";
import { Inset } from "../map/Inset";
import { useLookup, useWidget } from "../state/hooks";

/** With guesses, the stages are theirs, and they cover the whole map. */
const hasGuesses = (track: TrackStatus) => track.charts.some(({ name }) => name === "guesses");
export const diffusionTitle = (track: TrackStatus): string =>
  hasGuesses(track) ? "How the guesses spread" : "How the last answer spread";
// Each picture is a whole diffusion, so larger data waits to be asked.
export const MOST_UNASKED_ROWS = 50_000;

/** How far from the last answer its label got: all but the farthest tenth of what it reached. */
function reachOf({ row, reached }: Strip, positions: Uint16Array): number {
  if (row === null) return 65535 / 8;
  const gap = (other: number, axis: number) =>
    Math.abs(positions[2 * other + axis] - positions[2 * row + axis]);
  const gaps = Float32Array.from(reached, (other) => Math.max(gap(other, 0), gap(other, 1))).sort();
  return gaps[Math.floor(0.9 * gaps.length)] ?? 0;
}

/** The rows that the last answer has come to by this stage. Under edges, every row recedes. */
function heard(strip: Strip, { hops, edges, picture }: StagePicture): Uint8Array | null {
  if (!edges && hops === null) return null;
  const flags = new Uint8Array(picture.shades.length);
  strip.reached.forEach((row, i) => {
    flags[row] = +(!edges && strip.hops[i] <= (hops ?? 0));
  });
  return flags;
}

/** Close-ups of the stages round the last answer. A click puts that stage on the map. */
export function Diffusion({ track, heading }: { track: TrackStatus; heading?: ComponentChildren }) {
  const { store, status, shared, layout } = useWidget();
  const [asked, setAsked] = useState(false);
  const affordable = asked || status.n <= MOST_UNASKED_ROWS;
  const wanted = affordable && track.stages > 0 && !status.blind;
  const strip = useLookup("strip", wanted ? { track: track.id } : null, { delay: 90 });
  const place =
    shared.stage?.track === track.id ? Math.min(shared.stage.place, track.stages - 1) : null;
  const show = (to: number | null) =>
    store.set({ stage: to === null ? null : { track: track.id, place: to }, trial: null });
  const emphases = useMemo(() => strip?.stages.map((stage) => heard(strip, stage)), [strip]);
  const closeUp = strip ? reachOf(strip, layout.positions) : 0;
  const reach = hasGuesses(track) ? 65535 / 2 : closeUp;

  return (
    <figure class="lw-figure" data-part="diffusion">
      <figcaption>
        {heading ?? <h4>{diffusionTitle(track)}</h4>}
        {place === null ? (
          <span class="lw-note">
            {strip &&
              (strip.row === null && !hasGuesses(track)
                ? "Give an answer to see it spread."
                : "Click a picture to step through it on the map.")}
          </span>
        ) : (
          <span class="lw-stepper">
            <IconButton
              icon="back"
              label="Previous stage"
              disabled={!place}
              onClick={() => show(place - 1)}
            />
            <input
              type="range"
              aria-label="Stage"
              min={0}
              max={track.stages - 1}
              value={place}
              onInput={(event) => show(event.currentTarget.valueAsNumber)}
            />
            <IconButton
              icon="forward"
              label="Next stage"
              disabled={place === track.stages - 1}
              onClick={() => show(place + 1)}
            />
            <IconButton icon="close" label="Back to the layer" onClick={() => show(null)} />
          </span>
        )}
      </figcaption>
      <div class="lw-strip">
        {strip?.stages.map((stage, i) => (
          <button
            type="button"
            key={i}
            aria-pressed={stage.place === place}
            title={stage.picture.legend.caption}
            onClick={() => show(stage.place === place ? null : stage.place)}
          >
            <Inset
              track={track}
              shades={stage.picture.shades}
              row={strip.row ?? track.query ?? 0}
              reach={reach}
              edges={stage.edges}
              emphasis={emphases?.[i]}
            />
            <span class="lw-name">{stage.title}</span>
          </button>
        ))}
        {!track.stages && track.reached !== null && (
          <p class="lw-hint">{track.title} shows no stages. LAAL does.</p>
        )}
        {track.stages > 0 && !affordable && (
          <p>
            <button type="button" class="lw-button" onClick={() => setAsked(true)}>
              Work it out after each answer (slow)
            </button>
          </p>
        )}
      </div>
    </figure>
  );
}

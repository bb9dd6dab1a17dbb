import { Segmented, Slider } from "../controls";
import type { SliderControl, TrackStatus } from "../link/protocol";
import { count, figure } from "../state/format";
import { useLookup, useWidget } from "../state/hooks";
import { inPast } from "../state/status";

const NOTCHES = 100;

/** The controls that a strategy offers. */
export function Parameters({ track }: { track: TrackStatus }) {
  const { store, status } = useWidget();
  const hasGraph = track.controls.length > 0 && track.stages > 0;
  const pieces = useLookup("pieces", hasGraph ? { track: track.id } : null, { delay: 150 });
  if (!track.controls.length) {
    return <p class="lw-hint">{track.title} offers no controls.</p>;
  }
  return (
    <>
      <Controls track={track} />
      {pieces && pieces.total > 1 && !inPast(status) && (
        <p class="lw-problem" role="status">
          The graph falls into {count(pieces.total)} components, {count(pieces.unanswered)} of them
          without an answer. No label crosses between them; a larger k joins them.
        </p>
      )}
      {inPast(status) && (
        <p class="lw-line">
          The past can't be changed.
          <button
            type="button"
            class="lw-button"
            onClick={() => store.change("branch", { track: track.id })}
          >
            Branch from here to try other parameters
          </button>
        </p>
      )}
    </>
  );
}

/** A trial changes nothing, so it is offered also in the past and for a locked run. */
export function Controls({ track }: { track: TrackStatus }) {
  const { store, status, shared } = useWidget();
  const fixed = track.locked || inPast(status);
  const tune = (name: string, value: number) =>
    store.steer("tune", { track: track.id, name, value, may_branch: false });
  const tried = shared.trial?.track === track.id ? shared.trial : null;
  return (
    <>
      {track.controls.map((control) => {
        const { name, label, hint } = control;
        const isTrial = control.kind === "slider" && control.trial;
        if (fixed && !isTrial) return null;
        return (
          <div key={`${track.id} ${name}`} class="lw-control">
            {control.kind === "choice" ? (
              <Segmented
                label={label}
                value={String(control.value)}
                options={control.options.map((title, place) => [String(place), title])}
                onChoose={(place) => tune(name, +place)}
              />
            ) : (
              <Scaled
                control={tried?.name === name ? { ...control, value: tried.value } : control}
                onSlide={(value) =>
                  isTrial
                    ? store.set({ trial: { track: track.id, name, value }, stage: null })
                    : tune(name, value)
                }
              />
            )}
            <p class="lw-hint">
              {tried?.name === name ? (
                <button type="button" class="lw-link" onClick={() => store.set({ trial: null })}>
                  back to {figure(control.value)}
                </button>
              ) : (
                hint
              )}
            </p>
          </div>
        );
      })}
    </>
  );
}

function Scaled({ control, onSlide }: { control: SliderControl; onSlide(value: number): void }) {
  const { label, value, low, high, whole, log } = control;
  if (whole && !log)
    return <Slider label={label} value={value} min={low} max={high} onSlide={onSlide} />;
  const warp = log ? Math.log : (one: number) => one;
  const notch = Math.round((NOTCHES * (warp(value) - warp(low))) / (warp(high) - warp(low)));
  const valueAt = (at: number) => {
    const exact = log ? low * (high / low) ** (at / NOTCHES) : low + ((high - low) * at) / NOTCHES;
    return whole ? Math.round(exact) : +exact.toPrecision(3);
  };
  return (
    <Slider
      label={label}
      value={notch}
      min={0}
      max={NOTCHES}
      format={(at) => (whole ? count : figure)(at === notch ? value : valueAt(at))}
      onSlide={(at) => onSlide(valueAt(at))}
    />
  );
}

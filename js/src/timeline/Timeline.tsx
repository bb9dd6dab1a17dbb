import { IconButton, Select, useHeld } from "../controls";
import { count } from "../state/format";
import { useWidget, type Widget } from "../state/hooks";
import { canPlay, inPast } from "../state/status";
import { stripes } from "./stripes";

const PACES = [
  ["1.2", "slow"],
  ["0.4", "steady"],
  ["0", "fast"],
] as const;

/** Returns false if there is nothing to play. */
export function togglePlay({ store, status, shows }: Widget): boolean {
  const able = canPlay(status) && shows("play");
  if (able) store.change("play", { playing: !status.playing });
  return able;
}

export function stepForward({ store, status, shows }: Widget): boolean {
  if (inPast(status)) store.change("seek_by", { steps: 1 });
  else if (canPlay(status) && shows("play") && !status.replay) store.simulate();
  else return false;
  return true;
}

/** Play, and a track of the steps, each in the grey of the reason that its row was asked. */
export function Timeline() {
  const widget = useWidget();
  const { store, status, constants, ui, shows } = widget;
  const last = status.steps.length;
  const seek = (step: number | null) => store.steer("seek", { step });
  const held = useHeld(status.step, seek);
  const [past, track] = [inPast(status), shows("timeline") && !status.blind];
  const playable = shows("play") && (status.has_truth || status.replay || past);
  const standings = Object.entries(constants.standings);
  const colourOf = (letter: string) =>
    standings.find(([name]) => name[0] === letter)?.[1][ui.theme] ?? "transparent";

  return (
    <div class="lw-timeline" data-part="timeline">
      <div class="lw-transport">
        {track && (
          <IconButton
            icon="back"
            label="Back one step"
            disabled={!status.step}
            onClick={() => store.change("seek_by", { steps: -1 })}
          />
        )}
        {playable && (
          <IconButton
            primary
            icon={status.playing ? "pause" : "play"}
            label={status.playing ? "Pause" : "Play"}
            disabled={!canPlay(status)}
            onClick={() => togglePlay(widget)}
          />
        )}
        {(track || playable) && (
          <IconButton
            icon="forward"
            label="Step"
            disabled={!past && (!canPlay(status) || !playable || status.replay)}
            onClick={() => stepForward(widget)}
          />
        )}
      </div>
      {playable && (
        <Select
          label="Speed"
          value={String(status.pace)}
          options={[...PACES]}
          onChoose={(pace) => store.change("play", { playing: status.playing, pace: +pace })}
        />
      )}
      {track && (
        <>
          <input
            type="range"
            class="lw-track"
            aria-label="Timeline"
            min={0}
            max={last}
            disabled={!last}
            style={{ "--lw-stripes": stripes(status.steps, colourOf) }}
            {...held}
          />
          <span class="lw-step">
            {past ? `${count(status.step)} of ${count(last)}` : `step ${count(last)}`}
          </span>
          <span class="lw-keys lw-standings">
            why asked:
            {standings
              .filter(([name]) => name !== "sure" || status.steps.includes("s"))
              .map(([name, ink]) => (
                <span key={name}>
                  <i style={{ background: ink[ui.theme] }} />
                  {name}
                </span>
              ))}
          </span>
        </>
      )}
    </div>
  );
}

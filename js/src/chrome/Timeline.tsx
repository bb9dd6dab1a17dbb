import { count } from "../state/format";
import { useView } from "../state/hooks";
import { inPast, shows } from "../state/scene";
import { IconButton, Select, useHeld } from "./controls";
import { canPlay, stepForward } from "./playback";

const TINTS: Record<string, string> = { e: "var(--lw-exploration)", r: "var(--lw-refinement)" };
const MOST_STRIPES = 500;
const PACES = [
  ["1200", "slow"],
  ["400", "steady"],
  ["0", "fast"],
] as const;

function stripes(phases: string): string {
  const length = Math.min(phases.length, MOST_STRIPES);
  const sampled = Array.from(
    { length },
    (_, i) => phases[Math.floor((i * phases.length) / length)],
  );
  const stops = [...sampled.join("").matchAll(/(.)\1*/g)].map(({ 0: run, 1: phase, index }) => {
    const [from, to] = [index, index + run.length].map((end) => `${(100 * end) / length}%`);
    return `${TINTS[phase] ?? "var(--lw-muted)"} ${from} ${to}`;
  });
  return stops.length ? `linear-gradient(90deg,${stops})` : "linear-gradient(var(--lw-line) 0 0)";
}

export function Timeline() {
  const { session, scene, ui } = useView();
  const last = scene.phases.length;
  const seek = (step: number | null) => {
    session.set({ playing: false });
    session.steer("seek", { step });
  };
  const held = useHeld(scene.step, seek);
  const [playable, past, track] = [canPlay(scene), inPast(scene), shows(scene, "timeline")];
  if (scene.blind || (!track && !playable)) return null;

  return (
    <div class="lw-timeline">
      <div class="lw-transport">
        {track && (
          <>
            <IconButton
              icon="first"
              label="To the start"
              disabled={!scene.step}
              onClick={() => seek(0)}
            />
            <IconButton
              icon="back"
              label="Back one step"
              disabled={!scene.step}
              onClick={() => seek(scene.step - 1)}
            />
          </>
        )}
        {shows(scene, "play") && (
          <IconButton
            primary
            icon={ui.playing ? "pause" : "play"}
            label={ui.playing ? "Pause" : "Play"}
            disabled={!playable}
            onClick={() => session.set({ playing: !ui.playing })}
          />
        )}
        <IconButton
          icon="forward"
          label="Step"
          disabled={!past && (!playable || scene.replay)}
          onClick={() => (past ? seek(scene.step + 1) : stepForward(session))}
        />
        {track && (
          <IconButton
            icon="last"
            label="To the present"
            disabled={!past}
            onClick={() => seek(null)}
          />
        )}
      </div>
      {track && (
        <>
          <input
            type="range"
            class="lw-track"
            aria-label="Timeline"
            min={0}
            max={last}
            disabled={!last}
            style={{ "--lw-stripes": stripes(scene.phases) }}
            {...held}
          />
          <span class="lw-step">
            {past ? `step ${count(scene.step)} of ${count(last)}` : `step ${count(last)}`}
          </span>
        </>
      )}
      {playable && (
        <Select
          label="Speed"
          value={String(ui.pace)}
          options={[...PACES]}
          onChoose={(pace) => session.set({ pace: +pace })}
        />
      )}
    </div>
  );
}

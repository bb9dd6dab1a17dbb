/** One learner's map, with its name and its figures of merit. */

import type { ComponentChildren } from "preact";
import { IconButton } from "../controls";
import type { Named, TrackStatus } from "../link/protocol";
import { Inset } from "../map/Inset";
import { MapView } from "../map/MapView";
import { count, figure, percent, plural } from "../state/format";
import { useWidget } from "../state/hooks";
import { letterOf, titleOf } from "../state/status";
import { closeBranch } from "./BranchBar";

const LENS_RADII = 2.2;

export function Pane({ track, children }: { track: TrackStatus; children?: ComponentChildren }) {
  const { store, status, ui, options } = useWidget();
  const hasBranch = status.tracks.some(({ role }) => role === "branch");
  // A lone map has the bar above it for these.
  const inBar = hasBranch && options.part === "map";
  const canLead =
    !inBar &&
    status.tracks.length > 1 &&
    !status.replay &&
    (status.mode === "shared" || hasBranch) &&
    track.role !== "player" &&
    (hasBranch || !track.locked);
  const shades = store.maps.get(track.id)?.shades;
  const { radius, query } = track;
  return (
    <div class="lw-pane" style={{ "--lw-own": track.ink[ui.theme] }}>
      <div class="lw-pane-head">
        <Letter track={track} />
        <StrategyMenu track={track} />
        <span class="lw-grow" />
        {canLead && (
          <button
            type="button"
            class="lw-lead"
            aria-pressed={track.id === status.lead}
            title="The card shows this learner's query"
            onClick={() => store.change("set_lead", { track: track.id })}
          >
            {track.id === status.lead ? (
              "asks"
            ) : (
              <>
                <span class="lw-roomy">let it </span>ask
              </>
            )}
          </button>
        )}
        {track.role === "branch" && !status.replay && !inBar && (
          <IconButton
            icon="close"
            label="Close this branch"
            onClick={() => closeBranch(store, track)}
          />
        )}
      </div>
      <div class="lw-pane-body">
        <MapView track={track} />
        <div class="lw-facts">
          {track.role === "branch" && !inBar && <p class="lw-tag">branch</p>}
          {track.accuracy !== null && !status.blind && (
            <p class="lw-accuracy">
              <b>{percent(track.accuracy, 1)}</b> right
            </p>
          )}
          <p class="lw-answers">{plural(track.answers, "answer")}</p>
          {track.bulk > 0 && <p>{count(track.bulk)} in bulk</p>}
          {track.reached !== null && !radius && (
            <p class="lw-reached">{percent(track.reached)} reached</p>
          )}
          {track.badge && <p class="lw-phase">{track.badge}</p>}
          {radius && !status.blind && (
            <figure class="lw-lens">
              {shades && query !== null && (
                <Inset
                  track={track}
                  shades={shades}
                  row={query}
                  reach={LENS_RADII * 65535 * Math.max(radius.across, radius.up)}
                  withRadius
                />
              )}
              <figcaption>
                {radius.name} = {figure(radius.value)}
              </figcaption>
            </figure>
          )}
        </div>
      </div>
      {children}
    </div>
  );
}

/** The letter by which controls name a map, in its learner's colour. */
export function Letter({ track }: { track: TrackStatus }) {
  const { status, ui } = useWidget();
  const letter = letterOf(status, track);
  if (!letter) return null;
  return (
    <b class="lw-letter" style={{ background: track.ink[ui.theme] }}>
      {letter}
    </b>
  );
}

export function StrategyOptions() {
  const { status } = useWidget();
  const option = ({ name, title }: Named) => (
    <option key={name} value={name}>
      {title}
    </option>
  );
  return (
    <>
      {status.strategies.map(option)}
      {status.more_strategies.length > 0 && (
        <optgroup label="more">{status.more_strategies.map(option)}</optgroup>
      )}
    </>
  );
}

export function StrategyMenu({ track }: { track: TrackStatus }) {
  const { store, status, shows } = useWidget();
  if (!shows("strategy") || track.locked || status.blind) {
    const original = track.locked && status.tracks.some(({ role }) => role === "branch");
    return (
      <b
        class="lw-strategy lw-name"
        title={original ? "The original run can't change beside a branch." : titleOf(track)}
      >
        {track.title}
      </b>
    );
  }
  const letter = letterOf(status, track);
  return (
    <select
      class="lw-strategy"
      aria-label={letter ? `Strategy of map ${letter}` : "Strategy"}
      title={track.title}
      value={track.strategy ?? ""}
      onChange={({ currentTarget: { value } }) =>
        value && store.change("set_strategy", { track: track.id, name: value, may_branch: true })
      }
    >
      {track.strategy === null && <option value="">{track.title}</option>}
      <StrategyOptions />
    </select>
  );
}

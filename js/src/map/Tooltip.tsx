import { useLayoutEffect, useRef } from "preact/hooks";
import { ClassName, Thumbnail } from "../card/pieces";
import type { TrackStatus } from "../link/protocol";
import { count, figure, percent } from "../state/format";
import { useLookup } from "../state/hooks";
import type { Point } from "./geometry";
import { beside } from "./placing";

function usePoint(track: TrackStatus, row: number) {
  const ready = track.reached !== null;
  const latest = useLookup("hover", ready ? { track: track.id, row } : null, { delay: 60 });
  return latest?.entry.row === row ? latest : null;
}

/** For a touch screen, which has no hovering. It keeps its line, so that no button moves. */
export function TouchedValue({ track, row }: { track: TrackStatus; row: number }) {
  const point = usePoint(track, row);
  return <p class="lw-hint">|χ̂| = {point ? figure(point.margin) : "…"}</p>;
}

export function Tooltip({ track, row, at }: { track: TrackStatus; row: number; at: Point }) {
  const point = usePoint(track, row);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => beside(box.current, at));
  return (
    <div ref={box} class="lw-tooltip">
      <b>Row {count(row)}</b>
      {point?.entry.image && <Thumbnail entry={point.entry} />}
      {point && !point.entry.image && <span class="lw-muted">{point.entry.summary}</span>}
      {point?.entry.predicted === null && (
        <span>
          {point.standing !== "unreached" && point.entry.by
            ? "awaits your second opinion"
            : "unreached: χ̂ = 0"}
        </span>
      )}
      {point && point.entry.predicted !== null && (
        <>
          <span class="lw-line">
            <ClassName id={point.entry.predicted} track={track} />
            {point.entry.answer === null ? point.standing : "answered"}
          </span>
          {point.entry.answer === null && (
            <span>
              |χ̂| = {figure(point.margin)} · agreement {percent(point.agreement)}
            </span>
          )}
        </>
      )}
    </div>
  );
}

import { useLayoutEffect, useRef } from "preact/hooks";
import { ClassName, Thumbnail } from "../card/pieces";
import type { TrackStatus } from "../link/protocol";
import { count, figure, percent } from "../state/format";
import { useLookup } from "../state/hooks";
import type { Point } from "./geometry";
import { beside } from "./placing";

export function Tooltip({ track, row, at }: { track: TrackStatus; row: number; at: Point }) {
  const ready = track.reached !== null;
  const latest = useLookup("hover", ready ? { track: track.id, row } : null, { delay: 60 });
  const point = latest?.entry.row === row ? latest : null;
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => beside(box.current, at));
  return (
    <div ref={box} class="lw-tooltip">
      <b>Row {count(row)}</b>
      {point?.entry.image && <Thumbnail entry={point.entry} />}
      {point && !point.entry.image && <span class="lw-muted">{point.entry.summary}</span>}
      {point?.entry.predicted === null && <span>unreached: χ̂ = 0</span>}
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

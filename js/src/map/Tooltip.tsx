import { useLayoutEffect, useRef } from "preact/hooks";
import { ClassName, Thumbnail } from "../card/parts";
import type { Entry } from "../link/types";
import { count, figure, percent } from "../state/format";
import { useLookup, useView } from "../state/hooks";
import type { Point } from "./geometry";
import { beside } from "./placing";

interface Hovered extends Entry {
  score: number;
  agreement: number;
}

export function Tooltip({ pane, row, at }: { pane: number; row: number; at: Point }) {
  const { scene } = useView();
  const latest = useLookup<Hovered>("hover", { pane, row }, { delay: 60 });
  const point = latest?.row === row ? latest : null;
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => beside(box.current, at));
  return (
    <div ref={box} class="lw-tooltip">
      <b>Row {count(row)}</b>
      {point && (
        <>
          {point.image ? (
            <Thumbnail entry={point} />
          ) : (
            <span class="lw-muted">{point.summary}</span>
          )}
          {point.predicted === null ? (
            <span>unreached: χ̂ = 0</span>
          ) : (
            <span class="lw-line">
              <ClassName info={scene.panes[pane].classes[point.predicted]} />{" "}
              {point.answer === null
                ? `χ̂ = ${figure(point.score)} · agreement ${percent(point.agreement)}`
                : "answered"}
            </span>
          )}
        </>
      )}
    </div>
  );
}

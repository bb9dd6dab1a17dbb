import { ClassName, Thumbnail } from "../card/parts";
import type { Entry } from "../link/types";
import { count, figure, percent } from "../state/format";
import { useLookup, useView } from "../state/hooks";
import type { Point } from "./geometry";

interface Hovered extends Entry {
  score: number;
  agreement: number;
}

export function Tooltip({ pane, row, at: [x, y] }: { pane: number; row: number; at: Point }) {
  const { scene } = useView();
  const latest = useLookup<Hovered>("hover", { pane, row }, { delay: 60 });
  const point = latest?.row === row ? latest : null;
  const style = {
    left: `${x}px`,
    top: `${y}px`,
    translate: `${x > 240 ? "calc(-100% - 16px)" : "16px"} ${y > 240 ? "calc(-100% - 8px)" : "8px"}`,
  };
  return (
    <div class="lw-tooltip" style={style}>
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
            <span>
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

import { CardLine } from "../card/CardLine";
import { Commands } from "../card/wording";
import { MOST_UNASKED_ROWS } from "../diffusion/Diffusion";
import { Legend } from "../map/Legend";
import { SetupBar } from "../playground/SetupBar";
import { CAUSES } from "../state/causes";
import { useWidget } from "../state/hooks";
import { leadOf } from "../state/status";
import { Timeline } from "../timeline/Timeline";
import { Drawer, openTool } from "../tools/Drawer";
import { Corner } from "./Corner";
import { Figure, firstFigures } from "./Figures";
import { Pane } from "./Pane";

/** One map has two figures beside it, two have one under each, and more share a pair. */
export function Teach() {
  const widget = useWidget();
  const { status, shows } = widget;
  const { tracks } = status;
  const [lead, tool] = [leadOf(status), openTool(widget)];
  const figured = shows("charts") || shows("diffusion");
  const under = firstFigures(widget, tracks);
  const second = status.n <= MOST_UNASKED_ROWS ? [CAUSES, "borders"] : ["borders"];
  const wishes = tracks.length === 1 ? [[], second] : [["hits", "accuracy"], ["borders"]];
  const pair = firstFigures(widget, [lead, lead], wishes).map((first, place) => (
    <Figure key={place} track={lead} first={first} />
  ));
  return (
    <>
      {status.playground && <SetupBar setup={status.playground} />}
      <TopLine />
      <div class="lw-middle">
        <div class="lw-column lw-grow">
          <div class="lw-panes" data-panes={tracks.length}>
            {tracks.map((track, place) => (
              <Pane key={place} track={track}>
                {figured && tracks.length === 2 && <Figure track={track} first={under[place]} />}
              </Pane>
            ))}
          </div>
          {figured && tracks.length > 2 && <div class="lw-pair">{pair}</div>}
        </div>
        {tool && <Drawer tool={tool} />}
        {!tool && figured && tracks.length === 1 && <div class="lw-column lw-beside">{pair}</div>}
      </div>
      <Legend tracks={tracks} />
      <Timeline />
    </>
  );
}

export function TopLine() {
  return (
    <div class="lw-top">
      <CardLine />
      <Commands keys={false} />
      <Corner />
    </div>
  );
}

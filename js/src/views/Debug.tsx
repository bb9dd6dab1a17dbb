import { Legend } from "../map/Legend";
import { SetupBar } from "../playground/SetupBar";
import { useWidget } from "../state/hooks";
import { leadOf } from "../state/status";
import { Timeline } from "../timeline/Timeline";
import { Drawer, openTool, Tabs } from "../tools/Drawer";
import { Figure, firstFigures } from "./Figures";
import { Pane } from "./Pane";
import { TopLine } from "./Teach";

export function Debug() {
  const widget = useWidget();
  const { tracks, playground } = widget.status;
  const [tool, lead] = [openTool(widget), leadOf(widget.status)];
  return (
    <>
      {playground && <SetupBar setup={playground} />}
      <TopLine />
      <div class="lw-middle">
        <div class="lw-column lw-grow">
          <div class="lw-panes" data-panes={tracks.length} data-square={tracks.length > 2}>
            {tracks.map((track, place) => (
              <Pane key={place} track={track} />
            ))}
          </div>
          {tracks.length === 2 && widget.shows("charts") && (
            <div class="lw-pair">
              <Figure
                track={lead}
                first={firstFigures(widget, [lead], [["hits", "accuracy", "reached"]])[0]}
              />
            </div>
          )}
        </div>
        {tool && <Drawer tool={tool} tabs={<Tabs />} />}
      </div>
      <Legend tracks={tracks} />
      <Timeline />
    </>
  );
}

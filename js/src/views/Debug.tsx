import { Legend } from "../map/Legend";
import { SetupBar } from "../playground/SetupBar";
import { useWidget } from "../state/hooks";
import { Timeline } from "../timeline/Timeline";
import { Drawer, openTool, Tabs } from "../tools/Drawer";
import { Pane } from "./Pane";
import { TopLine } from "./Teach";

export function Debug() {
  const widget = useWidget();
  const { tracks, playground } = widget.status;
  const tool = openTool(widget);
  return (
    <>
      {playground && <SetupBar setup={playground} />}
      <TopLine />
      <div class="lw-middle">
        <div class="lw-panes lw-grow" data-panes={tracks.length} data-square={tracks.length > 2}>
          {tracks.map((track, place) => (
            <Pane key={place} track={track} />
          ))}
        </div>
        {tool && <Drawer tool={tool} tabs={<Tabs />} />}
      </div>
      <Legend tracks={tracks} />
      <Timeline />
    </>
  );
}

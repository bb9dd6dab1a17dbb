/** What a widget shows: a whole view, or one of the parts that the views are made of. */

import { Card } from "../card/Card";
import { Commands, Remark } from "../card/wording";
import { Chart } from "../charts/Chart";
import { Diffusion } from "../diffusion/Diffusion";
import type { TrackStatus } from "../link/protocol";
import { Legend } from "../map/Legend";
import { useWidget } from "../state/hooks";
import { leadOf } from "../state/status";
import { Timeline } from "../timeline/Timeline";
import { Banners } from "./Banners";
import { BranchBar } from "./BranchBar";
import { Debug } from "./Debug";
import { Label } from "./Label";
import { Pane } from "./Pane";
import { Teach } from "./Teach";

const VIEWS = { teach: Teach, label: Label, debug: Debug };

export function Contents() {
  const { store, options } = useWidget();
  // A chart or a timeline speaks of a branch only if no map or card is there to do so.
  const parts = [...store.viewers].map(({ part }) => part);
  const speaks =
    ["map", "card"].includes(options.part) ||
    (options.part !== "view" && !parts.includes("map") && !parts.includes("card"));
  return (
    <>
      {speaks && <BranchBar />}
      <Part />
      <Banners />
      <div class="lw-cardless">
        <Remark />
      </div>
    </>
  );
}

function Part() {
  const { options, status, ui } = useWidget();
  const { part, learner, chart } = options;
  const pick = (suits: (track: TrackStatus) => boolean) =>
    learner === null ? (status.tracks.find(suits) ?? status.tracks[0]) : status.tracks[learner];
  const own = pick((one) =>
    part === "chart" ? one.charts.some(({ name }) => name === chart) : one.stages > 0,
  );
  // Answers go to a branch that leads, so it takes the place of the run that it came from.
  const lead = leadOf(status);
  const track = own && lead.origin === own.id ? lead : own;
  if (!track) return <p class="lw-idle">This learner's branch has been closed.</p>;
  switch (part) {
    case "map":
      return (
        <>
          <Pane track={track} />
          <Legend tracks={[track]} />
        </>
      );
    case "card":
      return (
        <>
          <Card />
          <Commands />
        </>
      );
    case "timeline":
      return <Timeline />;
    case "chart":
      return <Chart track={track} name={chart} />;
    case "diffusion":
      return <Diffusion track={track} />;
    case "view": {
      const View = VIEWS[ui.view];
      return <View />;
    }
  }
}

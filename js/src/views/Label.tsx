import { Card } from "../card/Card";
import { Commands } from "../card/wording";
import { LayerMenu, Legend } from "../map/Legend";
import { MapView } from "../map/MapView";
import { count, percent, plural } from "../state/format";
import { useWidget } from "../state/hooks";
import { inPast, leadOf } from "../state/status";
import { Gauge } from "../target/Gauge";
import { SearchNote } from "../target/SearchNote";
import { progressFacts, searchFacts } from "../target/wording";
import { Timeline } from "../timeline/Timeline";
import { Drawer, openTool, Tabs } from "../tools/Drawer";
import { Whose } from "../tools/Team";
import { BranchBar } from "./BranchBar";
import { Corner } from "./Corner";
import { Figure, firstFigures } from "./Figures";
import { Letter, StrategyMenu } from "./Pane";
import { SaveStatus } from "./SaveStatus";

/** The item comes first. A tool opens under the map, except Batch, which takes the card's place. */
export function Label() {
  const widget = useWidget();
  const { status, shows } = widget;
  const [lead, tool] = [leadOf(status), openTool(widget)];
  const gauged = status.seek ? null : status.target;
  const batch = tool?.name === "batch";
  const [first] = firstFigures(widget, [lead], [["hits", "accuracy", "flips"]]);
  return (
    <>
      <div class="lw-top">
        <ProgressLine />
        <Whose />
        {!status.replay && <SaveStatus />}
        <Corner />
      </div>
      <BranchBar />
      <div class="lw-middle" data-tool={tool?.name}>
        {batch ? <Drawer tool={tool} /> : <Card />}
        <div class="lw-column lw-atlas">
          <div class="lw-pane-head">
            <Letter track={lead} />
            <StrategyMenu track={lead} />
            <span class="lw-grow" />
            <LayerMenu />
          </div>
          <MapView track={lead} />
          <Legend tracks={[lead]} />
          {tool && !batch && <Drawer tool={tool} />}
          {(!tool || batch) && gauged && <Gauge target={gauged} />}
          {(!tool || batch) && !gauged && shows("charts") && <Figure track={lead} first={first} />}
          {(!tool || batch) && status.seek && <SearchNote seek={status.seek} />}
        </div>
      </div>
      {(status.has_truth || status.replay || inPast(status)) && <Timeline />}
      <div class="lw-bottom">
        <Tabs />
        <Commands />
      </div>
    </>
  );
}

function ProgressLine() {
  const { status } = useWidget();
  const lead = leadOf(status);
  const audit = status.blind
    ? undefined
    : status.audits.findLast(({ accuracy }) => accuracy !== null);
  const facts = [`${count(status.n)} rows`];
  if (lead.classes.length)
    facts.push(`${count(lead.classes.length)} ${lead.classes.length > 1 ? "classes" : "class"}`);
  if (lead.accuracy !== null && !status.blind) facts.push(`${percent(lead.accuracy, 1)} right`);
  if (audit?.accuracy != null) {
    const range = `${percent(audit.low).replace(/\s%/, "")}–${percent(audit.high)}`;
    const since = audit.steps_since ? `, ${plural(audit.steps_since, "step")} ago` : "";
    facts.push(`audit: ${percent(audit.accuracy)} right (${range})${since}`);
  }
  let told = status.target ? progressFacts(status.target) : facts;
  if (status.seek) told = searchFacts(status.seek, status.target);
  return (
    <p class="lw-progress lw-name lw-grow">
      <b>{plural(lead.answers, "answer")}</b>
      {lead.bulk > 0 && ` and ${count(lead.bulk)} in bulk`} · {told.join(" · ")}
      {status.sharing && ` · ${status.sharing}`}
    </p>
  );
}

/** The tools, of which one at a time is open beside the map. */

import type { ComponentChildren, ComponentType } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { IconButton, Select } from "../controls";
import { Diffusion } from "../diffusion/Diffusion";
import type { OwnPanel } from "../link/kernel";
import type { Options, TrackStatus } from "../link/protocol";
import { DrawingPad } from "../playground/DrawingPad";
import { Setup } from "../playground/SetupBar";
import { useWidget, type Widget } from "../state/hooks";
import { inAudit, inGame, leadOf, letterOf, titleOf } from "../state/status";
import { Answers, Find } from "./Answers";
import { Audit } from "./Audit";
import { Batch } from "./Batch";
import { Branches } from "./Branches";
import { Classes } from "./Classes";
import { Data } from "./Data";
import { Export } from "./Export";
import { Charts, Inside } from "./Inside";
import { Inspect } from "./Inspect";
import { Keys } from "./Keys";
import { Layers } from "./Layers";
import { Parameters } from "./Parameters";
import { SetAside } from "./SetAside";
import { Target } from "./Target";
import { Team } from "./Team";

export interface Tool {
  name: string;
  title: string;
  Panel?: ComponentType<{ track: TrackStatus }>;
  own?: OwnPanel;
  /** The view that has a tab for it. */
  tab?: Options["view"];
  suits?(widget: Widget): boolean;
  /** For a tool that works on one map: those that it can. */
  fits?(track: TrackStatus): boolean;
}

const labelling = ({ status }: Widget) => !status.playground;
const playing = ({ status }: Widget) => !!status.playground;
const ready = (track: TrackStatus) => track.reached !== null;

const TOOLS: Tool[] = [
  { name: "inspect", title: "Inspect", Panel: Inspect, tab: "debug", fits: ready },
  { name: "layers", title: "Layers", Panel: Layers, tab: "debug" },
  {
    name: "parameters",
    title: "Parameters",
    Panel: Parameters,
    tab: "debug",
    fits: (track) => !track.locked,
  },
  {
    name: "branch",
    title: "Branches",
    Panel: Branches,
    tab: "debug",
    suits: ({ status }) => !inGame(status),
    fits: () => true,
  },
  { name: "charts", title: "Charts", Panel: Charts, tab: "debug", fits: ready },
  { name: "diffusion", title: "Diffusion", Panel: Diffusion, fits: (track) => track.stages > 0 },
  {
    name: "sigma",
    title: "Inside",
    Panel: Inside,
    fits: (track) => track.own_charts > 0 || track.has_table,
  },
  { name: "answers", title: "Answers", Panel: Answers, tab: "label" },
  { name: "find", title: "Find", Panel: Find, tab: "label", suits: labelling },
  { name: "batch", title: "Batch", Panel: Batch, tab: "label", suits: labelling },
  { name: "classes", title: "Classes", Panel: Classes, tab: "label", suits: labelling },
  {
    name: "audit",
    title: "Audit",
    Panel: Audit,
    tab: "label",
    suits: (widget) => labelling(widget) && widget.status.tracks.length < 2,
  },
  {
    name: "target",
    title: "Target",
    Panel: Target,
    tab: "label",
    suits: (widget) => labelling(widget) && widget.status.tracks.length < 2,
  },
  {
    name: "data",
    title: "Data",
    Panel: Data,
    tab: "label",
    suits: ({ status }) => status.has_table || !!status.reading,
  },
  {
    name: "aside",
    title: "Set aside",
    Panel: SetAside,
    tab: "label",
    suits: ({ status }) => status.set_aside > 0,
  },
  {
    name: "team",
    title: "Team",
    Panel: Team,
    tab: "label",
    suits: ({ status }) => !!(status.team || status.store),
  },
  { name: "export", title: "Export", Panel: Export, tab: "label" },
  { name: "setup", title: "Set-up", Panel: Setup, suits: playing },
  { name: "draw", title: "Draw", Panel: DrawingPad, suits: playing },
  { name: "keys", title: "Keys", Panel: Keys },
];

export function toolsOf(widget: Widget): Tool[] {
  const { status, ui, shows } = widget;
  const offered = ({ name, suits, fits }: Tool) =>
    inAudit(status)
      ? name === "audit"
      : shows(name) && (suits?.(widget) ?? true) && (!fits || status.tracks.some(fits));
  const own = ui.panels.map((panel) => ({
    name: `own:${panel.title}`,
    title: panel.title,
    own: panel,
  }));
  return [...TOOLS.filter(offered), ...own];
}

const WITHOUT_GUESSES = ["answers", "classes", "target", "data", "team", "export", "keys"];

/** A check closes the tools that could show a guess. Their tabs stay, so that nothing jumps. */
export const isUsable = ({ status }: Widget, { name, own }: Tool): boolean =>
  !status.blind || inAudit(status) || !!own || WITHOUT_GUESSES.includes(name);

/** An audit keeps its tool open, and the debugging view always has one. */
export function openTool(widget: Widget): Tool | undefined {
  const { status, ui } = widget;
  const tools = toolsOf(widget).filter((tool) => isUsable(widget, tool));
  const named = (name: string | null) => tools.find((tool) => tool.name === name);
  const standing = ui.view === "debug" ? tools.find(({ tab }) => tab === "debug") : undefined;
  return (inAudit(status) ? named("audit") : named(ui.tool)) ?? standing;
}

/** For a person's own choice of tool. If it starts with typing, its box gets the keys. */
export function chooseTool({ setUi, root }: Widget, tool: string | null): void {
  setUi({ tool, picker: null, menu: false });
  queueMicrotask(() =>
    root.querySelector<HTMLElement>(".lw-tool [data-first]")?.focus({ preventScroll: true }),
  );
}

export function Tabs() {
  const widget = useWidget();
  const { ui } = widget;
  const open = openTool(widget);
  return (
    <nav class="lw-tabs" aria-label="Tools">
      {toolsOf(widget)
        .filter(({ name, tab, own }) => tab === ui.view || own || name === open?.name)
        .map((tool) => (
          <button
            type="button"
            key={tool.name}
            aria-pressed={tool.name === open?.name}
            disabled={!isUsable(widget, tool)}
            onClick={() =>
              chooseTool(widget, tool.name === open?.name && ui.view !== "debug" ? null : tool.name)
            }
          >
            {tool.title}
          </button>
        ))}
    </nav>
  );
}

/** The map that a tool works on: the chosen one, else the lead, else the first that it can. */
function subjectOf({ status, ui }: Widget, tool?: Tool): TrackStatus {
  const fitting = status.tracks.filter(tool?.fits ?? (() => true));
  const named = (id: number | null) => fitting.find((track) => track.id === id);
  return named(ui.subject) ?? named(status.lead) ?? fitting[0] ?? leadOf(status);
}

export function Drawer({ tool, tabs }: { tool: Tool; tabs?: ComponentChildren }) {
  const widget = useWidget();
  const { store, status, setUi } = widget;
  const { Panel, own, fits } = tool;
  const track = subjectOf(widget, tool);
  const several = fits && status.tracks.length > 1;
  // What a tool has put on a map leaves with it.
  useEffect(() => () => store.set({ stage: null, trial: null }), [tool.name, track.id]);
  return (
    <section class="lw-tool" data-tool={tool.name} aria-label={tool.title}>
      {tabs}
      {(!tabs || several) && (
        <header>
          {!tabs && <h3>{tool.title}</h3>}
          {several && (
            <Select
              label="Map that this tool works on"
              value={String(track.id)}
              options={status.tracks
                .filter(fits)
                .map((one) => [String(one.id), `on map ${letterOf(status, one)}: ${titleOf(one)}`])}
              onChoose={(id) => setUi({ subject: +id })}
            />
          )}
          <span class="lw-grow" />
          {!tabs && !inAudit(status) && (
            <IconButton
              icon="close"
              label={`Close ${tool.title}`}
              onClick={() => setUi({ tool: null })}
            />
          )}
        </header>
      )}
      <div class="lw-tool-body">
        {Panel && <Panel key={tool.name} track={track} />}
        {own && <Own key={own.reference} panel={own} />}
      </div>
    </section>
  );
}

function Own({ panel }: { panel: OwnPanel }) {
  const host = useRef<HTMLDivElement>(null);
  const [problem, setProblem] = useState("");
  useEffect(() => {
    const shown = host.current && panel.show(host.current);
    shown?.catch((error: Error) => setProblem(error.message));
    return () =>
      void shown?.then(
        (hide) => hide(),
        () => {},
      );
  }, []);
  return problem ? <p class="lw-problem">{problem}</p> : <div ref={host} class="lw-own" />;
}

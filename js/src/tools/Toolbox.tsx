import type { ComponentType } from "preact";
import { Charts } from "../charts/Charts";
import { useView } from "../state/hooks";
import { type Scene, shows } from "../state/scene";
import { Answers, Find } from "./Answers";
import { Audit } from "./Audit";
import { Batch } from "./Batch";
import { Branch } from "./Branch";
import { Classes } from "./Classes";
import { Diffusion } from "./Diffusion";
import { Columns, Export } from "./Export";
import { InsideAms } from "./InsideAms";
import { Inspect } from "./Inspect";
import { Parameters } from "./Parameters";

interface Tool {
  name: string;
  title: string;
  Panel: ComponentType<{ pane: number }>;
  /** The kind of strategy that it looks inside. */
  kind?: "laal" | "ams";
  suits?(scene: Scene): boolean;
}

const labelling = (scene: Scene) => !scene.playground;

const GROUPS: Tool[][] = [
  [{ name: "charts", title: "Charts", Panel: Charts }],
  [
    { name: "answers", title: "Answers", Panel: Answers },
    { name: "find", title: "Find", Panel: Find, suits: labelling },
    { name: "batch", title: "Batch", Panel: Batch, suits: labelling },
    { name: "classes", title: "Classes", Panel: Classes, suits: labelling },
    {
      name: "audit",
      title: "Audit",
      Panel: Audit,
      suits: (s) => labelling(s) && s.panes.length < 2,
    },
    { name: "data", title: "Columns", Panel: Columns, suits: (scene) => scene.hasTable },
    { name: "export", title: "Export", Panel: Export },
  ],
  [
    { name: "inspect", title: "Inspect", Panel: Inspect },
    { name: "diffusion", title: "Diffusion", Panel: Diffusion, kind: "laal" },
    { name: "parameters", title: "Parameters", Panel: Parameters, kind: "laal" },
    { name: "sigma", title: "Inside AMS", Panel: InsideAms, kind: "ams" },
    { name: "branch", title: "Branch", Panel: Branch },
  ],
];

/** The lead if the tool applies to it, else the first map to which it does; −1 if none. */
function paneFor({ kind }: Tool, scene: Scene): number {
  const fits = (index: number) => !kind || scene.panes[index].settings.kind === kind;
  return fits(scene.lead) ? scene.lead : scene.panes.findIndex((_, index) => fits(index));
}

/** The charts, and in their place whichever tool the person opens. */
export function Toolbox() {
  const { session, scene, ui } = useView();
  const offered = (tool: Tool) =>
    scene.blind
      ? tool.name === "audit"
      : shows(scene, tool.name) && paneFor(tool, scene) >= 0 && (tool.suits?.(scene) ?? true);
  const groups = GROUPS.map((tools) => tools.filter(offered)).filter((tools) => tools.length);
  const tools = groups.flat();
  const named = (name: string | null) => tools.find((tool) => tool.name === name);
  const open = named(ui.tool) ?? named(scene.blind ? "audit" : "charts");

  return (
    <>
      {tools.some((tool) => tool.name !== "charts") && (
        <nav class="lw-tabs" aria-label="Tools">
          {groups.map((group) => (
            <span key={group[0].name}>
              {group.map((tool) => (
                <button
                  type="button"
                  key={tool.name}
                  aria-pressed={tool === open}
                  onClick={() =>
                    session.set({ tool: tool === open ? null : tool.name, picker: null })
                  }
                >
                  {tool.title}
                </button>
              ))}
            </span>
          ))}
        </nav>
      )}
      {open && (
        <div class="lw-tool" data-tool={open.name}>
          <open.Panel key={open.name} pane={paneFor(open, scene)} />
        </div>
      )}
    </>
  );
}

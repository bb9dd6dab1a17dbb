/** Full screen, and the menu of everything that a view doesn't show. */

import { IconButton, Segmented } from "../controls";
import type { Options } from "../link/protocol";
import { useWidget } from "../state/hooks";
import { startsBordered } from "../state/status";
import { chooseTool, isUsable, toolsOf } from "../tools/Drawer";
import { SaveStatus } from "./SaveStatus";

const VIEWS = [
  ["teach", "Teach"],
  ["label", "Label"],
  ["debug", "Debug"],
] as const;

export function Corner() {
  const { store, root, ui, setUi } = useWidget();
  function toggleFullScreen() {
    const done = root.matches(":fullscreen") ? document.exitFullscreen() : root.requestFullscreen();
    done.catch(() => store.set({ note: "This host allows no full screen." }));
    root.focus({ preventScroll: true });
  }
  return (
    <div class="lw-corner">
      {"requestFullscreen" in root && (
        <IconButton icon="expand" label="Full screen" onClick={toggleFullScreen} />
      )}
      <IconButton
        icon="more"
        label="Menu"
        pressed={ui.menu}
        onClick={() => setUi({ menu: !ui.menu })}
      />
      {ui.menu && <Menu />}
    </div>
  );
}

function Menu() {
  const widget = useWidget();
  const { store, status, shared, layout, ui, setUi, shows, root } = widget;
  const plain = status.tracks.filter(({ role }) => role === "plain").length;
  const canRace = plain > 1 && status.has_truth && status.mode !== "game" && !status.replay;
  const tools = toolsOf(widget).filter((tool) => isUsable(widget, tool));
  const bordered = shared.borders ?? startsBordered(status);
  const show = (view: string) => {
    setUi({ view: view as Options["view"], tool: null, menu: false });
    root.focus({ preventScroll: true });
  };
  return (
    <div class="lw-menu">
      {!status.replay && (
        <Segmented
          label="View"
          value={ui.view}
          options={VIEWS.filter(([view]) => shows(view))}
          onChoose={show}
        />
      )}
      {canRace && (
        <Segmented
          label="Who asks the simulated oracle"
          value={status.mode}
          options={[
            ["shared", "Same answers"],
            ["race", "Race"],
          ]}
          onChoose={(mode) => store.change("set_mode", { mode: mode as "shared" | "race" })}
        />
      )}
      {status.has_truth && shows("truth") && layout.kind === "given" && (
        <label class="lw-line">
          <input
            type="checkbox"
            checked={bordered}
            onChange={() => store.set({ borders: !bordered })}
          />
          True borders
        </label>
      )}
      <nav aria-label="All tools">
        {tools.map(({ name, title }) => (
          <button type="button" key={name} onClick={() => chooseTool(widget, name)}>
            {title}
          </button>
        ))}
      </nav>
      {ui.view !== "label" && !status.replay && !status.playground && shows("save") && (
        <SaveStatus />
      )}
    </div>
  );
}

/** Puts one widget on the page, and keeps it drawn. */

import { render } from "preact";
import type { Link } from "./link/client";
import type { OwnPanel } from "./link/kernel";
import type { Options } from "./link/protocol";
import { type Ui, type Widget, WidgetContext } from "./state/hooks";
import { Store } from "./state/store";
import { watchTheme } from "./state/theme";
import { keepFocus } from "./typing/focus";
import { listenForKeys } from "./typing/keys";
import { Contents } from "./views/Contents";

export interface Mounted {
  setPanels(panels: OwnPanel[]): void;
  remove(): void;
}

const VIEW_HEIGHT = 580;
const stores = new Map<string, Store>();

export function mount(host: HTMLElement, link: Link, options: Options, css: string): Mounted {
  const store = stores.get(options.session) ?? new Store();
  stores.set(options.session, store);
  // Inside the host, so that it also reaches into a shadow root.
  const style = Object.assign(document.createElement("style"), { textContent: css });
  const root = rootFor(options);
  host.append(style, root);

  let ui: Ui = {
    view: options.view,
    theme: "light",
    tool: null,
    subject: null,
    picker: null,
    typing: false,
    menu: false,
    panels: [],
  };
  let [due, removed] = [false, false];

  function redraw() {
    if (!due) queueMicrotask(draw);
    due = true;
  }

  function setUi(changes: Partial<Ui>) {
    ui = { ...ui, ...changes };
    redraw();
  }

  function current(): Widget | null {
    const { status, layout, constants, shared } = store;
    if (!status || !layout || !constants) return null;
    const shows = (part: string) => !options.hidden.includes(part);
    return { store, status, layout, constants, shared, options, root, ui, setUi, shows };
  }

  function draw() {
    due = false;
    if (removed) return;
    const widget = current();
    Object.assign(root.dataset, { theme: ui.theme, view: ui.view });
    const contents = widget ? (
      <WidgetContext.Provider value={widget}>
        <Contents />
      </WidgetContext.Provider>
    ) : (
      <p class="lw-idle">
        {store.shared.error ?? "Waiting for the kernel… If it was restarted, run this cell again."}
      </p>
    );
    keepingFocus(() => render(contents, root));
  }

  const keepingFocus = keepFocus(root, store.typing);
  root.addEventListener("pointerdown", ({ target }) => {
    if (ui.menu && !(target as Element).closest(".lw-corner")) setUi({ menu: false });
  });
  const stopKeys = listenForKeys(root, current);
  const stopTheme = watchTheme(host, (theme) => setUi({ theme }));
  const leave = store.join({ link, part: options.part, root, redraw });
  return {
    setPanels: (panels) => setUi({ panels }),
    remove() {
      removed = true;
      stopKeys();
      stopTheme();
      if (!leave()) stores.delete(options.session);
      root.remove();
      render(null, root);
      style.remove();
    },
  };
}

function rootFor({ part, height }: Options): HTMLElement {
  const root = document.createElement("div");
  const pixels = height ?? (part === "view" ? VIEW_HEIGHT : null);
  root.className = "laal-widgets";
  root.dataset.widget = part;
  root.tabIndex = 0;
  root.role = "application";
  root.ariaLabel = part === "view" ? "Active learning explorer" : `Active learning ${part}`;
  if (pixels) root.style.height = `${pixels}px`;
  return root;
}

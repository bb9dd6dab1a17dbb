/** The bundle's two entrances: anywidget's `render`, and `replay` for an exported page. */

import { render } from "preact";
import { App } from "./App";
import { listenForKeys } from "./chrome/keys";
import { kernelLink, type Model } from "./link/kernel";
import { type Recording, recordingLink } from "./link/recording";
import type { Link } from "./link/types";
import { Session } from "./state/session";
import { watchTheme } from "./state/theme";
import "./styles/base.css";
import "./styles/chrome.css";
import "./styles/map.css";
import "./styles/card.css";
import "./styles/tools.css";

function mount(host: HTMLElement, link: Link): () => void {
  const root = host.appendChild(document.createElement("div"));
  root.className = "laal-widgets";
  root.tabIndex = 0;
  root.role = "application";
  root.ariaLabel = "Active learning explorer. Press ? for its keys.";

  let due = false;
  const session = new Session(link, () => {
    if (!due) queueMicrotask(draw);
    due = true;
  });

  function draw() {
    due = false;
    if (session.closed) return;
    const focused = root.matches(":focus-within");
    root.dataset.theme = session.ui.theme;
    render(<App session={session} />, root);
    // If the focused control has just gone or been disabled, the next key must not reach the notebook.
    if (focused && !root.matches(":focus, :has(:focus:not(:disabled))"))
      root.focus({ preventScroll: true });
  }

  const stopKeys = listenForKeys(root, session);
  const stopTheme = watchTheme(host, (theme) => session.set({ theme }));
  session.ask("hello");
  return () => {
    stopKeys();
    stopTheme();
    session.close();
    render(null, root);
    root.remove();
  };
}

export function replay(host: HTMLElement, recording: Recording): void {
  mount(host, recordingLink(recording));
}

export default {
  render: ({ model, el }: { model: Model; el: HTMLElement }) => mount(el, kernelLink(model)),
};

/** The bundle's entrances: `show` for a widget with a kernel, and `mount` for an exported page. */

import { kernelLink, type Model, ownPanels, rerunInMarimo } from "./link/kernel";
import { keepPicturesCurrent } from "./link/picture";
import type { Options } from "./link/protocol";
import { mount } from "./mount";
import "./styles/base.css";
import "./styles/views.css";
import "./styles/map.css";
import "./styles/card.css";
import "./styles/figures.css";
import "./styles/tools.css";
import "./styles/team.css";
import "./styles/target.css";

export function show(model: Model, el: HTMLElement, css: string): () => void {
  const mounted = mount(el, kernelLink(model), model.get("_options") as Options, css);
  const takePanels = () => mounted.setPanels(ownPanels(model));
  model.on("change:_panels", takePanels);
  takePanels();
  rerunInMarimo(model);
  const stopPictures = keepPicturesCurrent(model.widget_manager);
  return () => {
    stopPictures();
    mounted.remove();
  };
}

export { mount };

import type { Link } from "./client";
import type { NotebookManager } from "./picture";
import type { Message } from "./protocol";
import { unpack } from "./wire";

type Handler = (content: unknown, buffers?: ArrayBufferView[]) => void;

interface ForeignView {
  el: HTMLElement;
  trigger(event: string): void;
  remove(): void;
}

/** The part of anywidget's model that we use. */
export interface Model {
  get(name: string): unknown;
  set(name: string, value: unknown): void;
  save_changes(): void;
  send(content: unknown): void;
  on(event: string, handler: Handler): void;
  off(event: string, handler: Handler): void;
  widget_manager?: NotebookManager & {
    get_model(id: string): Promise<unknown>;
    create_view?(model: unknown): Promise<ForeignView>;
  };
}

/** One of the user's own widgets, to open beside the map. */
export interface OwnPanel {
  title: string;
  reference: string;
  show(host: HTMLElement): Promise<() => void>;
}

const TRAITS = ["step", "steps", "layer", "selected", "selection", "playing", "answers"];

export function kernelLink(model: Model): Link {
  return {
    send: (request) => model.send(request),
    listen(receive, onGone = () => {}) {
      const handler: Handler = (content, buffers = []) => {
        if (!("bundle" in (content as object))) receive(unpack(content, buffers) as Message);
      };
      model.on("msg:custom", handler);
      model.on("comm_live_update", onGone);
      return () => {
        model.off("msg:custom", handler);
        model.off("comm_live_update", onGone);
      };
    },
  };
}

export function ownPanels(model: Model): OwnPanel[] {
  return Object.entries((model.get("_panels") ?? {}) as Record<string, string>).map(
    ([title, reference]) => ({
      title,
      reference,
      async show(host) {
        const manager = model.widget_manager;
        if (!manager?.create_view) throw new Error("This host can't nest widgets.");
        const child = await manager.get_model(reference.replace("IPY_MODEL_", ""));
        const view = await manager.create_view(child);
        host.append(view.el);
        view.trigger("displayed");
        return () => view.remove();
      },
    }),
  );
}

/** marimo reruns cells only for what the page sets, and our traits are set by the kernel. */
export function rerunInMarimo(model: Model): void {
  if (!customElements.get("marimo-anywidget")) return;
  let due: ReturnType<typeof setTimeout> | undefined;
  const touch = () => {
    model.set("_touched", (model.get("_touched") as number) + 1);
    model.save_changes();
  };
  for (const name of TRAITS) {
    model.on(`change:${name}`, () => {
      clearTimeout(due);
      due = setTimeout(touch, 30);
    });
  }
}

/** All that each widget carries. It fetches the bundle from the kernel, once a page. */

import type { Model } from "./link/kernel";
import type { Options } from "./link/protocol";

type Show = (model: Model, el: HTMLElement) => () => void;

interface Delivery {
  ready: Promise<Show>;
  deliver(show: Promise<Show>): void;
  asked: boolean;
  delivered: boolean;
}

const PATIENCE_MILLISECONDS = 3000;
const NO_KERNEL = "No kernel answers this widget. To use it, run its cell in Jupyter.";

const page = globalThis as { laalWidgetsBundles?: Record<string, Delivery> };

function deliveryOf(version: string): Delivery {
  page.laalWidgetsBundles ??= {};
  if (!page.laalWidgetsBundles[version]) {
    let deliver: Delivery["deliver"] = () => {};
    const ready = new Promise<Show>((resolve) => {
      deliver = resolve;
    });
    page.laalWidgetsBundles[version] = { ready, deliver, asked: false, delivered: false };
  }
  return page.laalWidgetsBundles[version];
}

async function start([script, style]: ArrayBufferView[]): Promise<Show> {
  const text = (bytes: ArrayBufferView) => new TextDecoder().decode(bytes);
  const address = URL.createObjectURL(new Blob([text(script)], { type: "text/javascript" }));
  const bundle: typeof import("./widget") = await import(address);
  URL.revokeObjectURL(address);
  const css = text(style);
  return (model, el) => bundle.show(model, el, css);
}

function render({ model, el }: { model: Model; el: HTMLElement }): () => void {
  const { bundle, height, session } = model.get("_options") as Options;
  const delivery = deliveryOf(bundle);
  const add = (tag: string) => el.appendChild(document.createElement(tag));
  const [notice, cover] = [add("div"), add("style")];
  notice.style.cssText = `color:#888;font:13px system-ui;min-height:${height ?? 0}px`;
  // The saved picture is the next output. It stands in only while no kernel answers.
  const picture = `[data-laal-picture="${session}"]`;
  const covering = `${picture}{display:none!important}
    .jp-OutputArea-child:has(${picture}){display:none!important}`;
  cover.textContent = covering;

  const answered = new Promise<void>((resolve) => {
    model.on("msg:custom", (content, buffers = []) => {
      if ((content as { bundle?: string }).bundle !== bundle) return;
      resolve();
      if (!buffers.length || delivery.delivered) return;
      delivery.delivered = true;
      delivery.deliver(start(buffers));
    });
  });
  model.send({ bundle: delivery.asked ? null : bundle });
  delivery.asked = true;
  const patience = setTimeout(() => {
    Object.assign(notice, { textContent: NO_KERNEL }).style.minHeight = "";
    cover.textContent = "";
    // The widget that asked first may belong to a kernel that has gone.
    model.send({ bundle: delivery.delivered ? null : bundle });
  }, PATIENCE_MILLISECONDS);

  let removed = false;
  let hide = () => {};
  Promise.all([delivery.ready, answered]).then(([show]) => {
    clearTimeout(patience);
    notice.remove();
    cover.textContent = covering;
    if (!removed) hide = show(model, el);
  });
  return () => {
    removed = true;
    clearTimeout(patience);
    cover.remove();
    hide();
  };
}

export default { render };

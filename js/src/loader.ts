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

// The widget that asked first may belong to a kernel that has gone.
const ASK_AGAIN_MILLISECONDS = 3000;
const WAITING = "Waiting for the kernel… If it was restarted, run this cell again.";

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
  const { bundle, height } = model.get("_options") as Options;
  const delivery = deliveryOf(bundle);
  const notice = el.appendChild(document.createElement("div"));
  notice.style.cssText = `color:#888;font:14px system-ui;min-height:${height ?? 0}px`;

  model.on("msg:custom", (content, buffers) => {
    if ((content as { bundle?: string }).bundle !== bundle || delivery.delivered) return;
    delivery.delivered = true;
    delivery.deliver(start(buffers ?? []));
  });
  if (!delivery.asked) model.send({ bundle });
  delivery.asked = true;
  const again = setTimeout(() => {
    notice.textContent = WAITING;
    if (!delivery.delivered) model.send({ bundle });
  }, ASK_AGAIN_MILLISECONDS);

  let removed = false;
  let hide = () => {};
  delivery.ready.then((show) => {
    clearTimeout(again);
    notice.remove();
    if (!removed) hide = show(model, el);
  });
  return () => {
    removed = true;
    clearTimeout(again);
    hide();
  };
}

export default { render };

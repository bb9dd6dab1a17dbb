import type { Link, Message } from "./types";
import { unpack } from "./wire";

type Handler = (content: unknown, buffers?: ArrayBufferView[]) => void;

/** The part of anywidget's model that we use. */
export interface Model {
  send(content: unknown): void;
  on(event: "msg:custom", handler: Handler): void;
  off(event: "msg:custom", handler: Handler): void;
}

export function kernelLink(model: Model): Link {
  return {
    send: (request) => model.send(request),
    listen(receive) {
      const handler: Handler = (content, buffers = []) =>
        receive(unpack(content, buffers) as Message);
      model.on("msg:custom", handler);
      return () => model.off("msg:custom", handler);
    },
  };
}

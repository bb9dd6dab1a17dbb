/** Stands in for the kernel in an exported page. */

import { shadesAfter } from "../state/scene";
import type { Chart, Frame, Link, Message, Request } from "./types";
import { unpack } from "./wire";

export interface Recording {
  content: unknown;
  buffers: string[];
  plotly: string;
}

export function recordingLink(recording: Recording): Link {
  const buffers = recording.buffers.map((text) =>
    Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)),
  );
  const { frames, charts } = unpack(recording.content, buffers) as {
    frames: Frame[];
    charts: Chart[];
  };
  let shown = frames.length - 1;
  let receive: (message: Message) => void = () => {};

  function wholeFrame(index: number): Frame {
    const panes = frames[index].panes.map((pane, place) => ({
      ...pane,
      patch: undefined,
      shades: frames
        .slice(0, index + 1)
        .reduce<Uint16Array>((so, frame) => shadesAfter(so, frame.panes[place]), new Uint16Array()),
    }));
    return { ...frames[0], ...frames[index], base: null, panes };
  }

  /** Not every step is recorded, so round in the direction of travel. */
  function seek(step: number | null): Frame {
    const from = shown;
    const wanted = Math.min(step ?? Infinity, frames[0].phases.length);
    shown =
      wanted > frames[from].step
        ? frames.findIndex((frame) => frame.step >= wanted)
        : frames.findLastIndex((frame) => frame.step <= Math.max(wanted, 0));
    return shown === from + 1 ? frames[shown] : wholeFrame(shown);
  }

  function answer({ action, args }: Request): Message {
    if (action === "seek") return { frame: seek((args as { step: number | null }).step) };
    if (action === "hello") return { frame: wholeFrame(shown) };
    if (action === "charts") return { result: charts };
    if (action === "plotly") return { result: new TextEncoder().encode(recording.plotly) };
    return {};
  }

  return {
    send: (request) => queueMicrotask(() => receive({ id: request.id, ...answer(request) })),
    listen(listener) {
      receive = listener;
      return () => {};
    },
  };
}

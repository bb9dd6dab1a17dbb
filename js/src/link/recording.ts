/** Stands in for the kernel in an exported page. */

import { type Painted, patched } from "../state/shades";
import type { Link, Request } from "./client";
import type { MapUpdate, Message, Recording } from "./protocol";

export function recordingLink({ frames, charts, constants, layout }: Recording): Link {
  const last = frames.length - 1;
  let [shown, playing, pace] = [last, false, frames[0].status.pace];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let receive: (message: Partial<Message>) => void = () => {};

  function wholeMaps(): MapUpdate[] {
    const maps = new Map<number, Painted>();
    for (const update of frames.slice(0, shown + 1).flatMap((frame) => frame.maps)) {
      const painted = patched(maps.get(update.track), update);
      if (painted) maps.set(update.track, painted);
    }
    const whole = { base: null, rows: null, spread: null };
    return [...maps.values()].map(({ update, shades }) => ({ ...update, ...whole, shades }));
  }

  function show(index: number): Partial<Message> {
    const from = shown;
    shown = Math.min(Math.max(index, 0), last);
    playing &&= shown < last;
    clearTimeout(timer);
    if (playing) timer = setTimeout(() => receive(show(shown + 1)), Math.max(1000 * pace, 30));
    const maps = shown === from + 1 ? frames[shown].maps : wholeMaps();
    return { status: { ...frames[shown].status, playing, pace }, maps };
  }

  /** Not every step is recorded, so round in the direction of travel. */
  function frameAt(step: number | null): number {
    if (step === null || step >= frames[last].status.step) return last;
    return step > frames[shown].status.step
      ? frames.findIndex((frame) => frame.status.step >= step)
      : frames.findLastIndex((frame) => frame.status.step <= step);
  }

  function act(request: Request): Partial<Message> {
    switch (request.action) {
      case "hello":
        return { ...show(shown), constants, layout };
      case "seek":
        playing = false;
        return show(frameAt(request.args.step));
      case "seek_by":
        playing = false;
        return show(shown + request.args.steps);
      case "play":
        [playing, pace] = [request.args.playing, request.args.pace ?? pace];
        return show(playing && shown === last ? 0 : shown);
      default:
        return {};
    }
  }

  function result({ action, args }: Request): unknown {
    if (action !== "chart") return null;
    return charts.find(({ track, chart }) => track === args.track && chart.name === args.name)
      ?.chart;
  }

  return {
    send(request) {
      const reply = { id: request.id, result: result(request), error: null };
      queueMicrotask(() => receive({ ...act(request), reply }));
    },
    listen(listener) {
      receive = listener;
      return () => clearTimeout(timer);
    },
  };
}

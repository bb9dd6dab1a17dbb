/** Each map's colours as a change to the last, so that an answer is seen to spread. */

import type { MapUpdate, Picture } from "../link/protocol";
import { hopCounts } from "./graph";
import { legendOf, Painter } from "./layers";
import type { Result } from "./run";
import type { Session } from "./session";
import { idOfReplayed } from "./status";

interface Drawn {
  subject: string;
  serial: number;
  step: number;
  shades: Uint16Array;
}

/** Maps under one legend show these on one scale. */
const NUMERIC = ["difference", "query", "reach", "degree", "order"];

export class Maps {
  private drawn = new Map<number, Drawn>();

  /** For the maps that have changed. */
  updates(session: Session): MapUpdate[] {
    const { live, layer } = session;
    const [before, updates]: [Map<number, Drawn>, MapUpdate[]] = [this.drawn, []];
    this.drawn = new Map();
    const draw = (
      track: number,
      subject: string,
      step: number,
      paint: () => Picture,
      result?: Result,
    ) => {
      const last = before.get(track);
      if (last?.subject === subject) return void this.drawn.set(track, last);
      const [{ shades, legend }, serial] = [paint(), (last?.serial ?? 0) + 1];
      this.drawn.set(track, { subject, serial, step, shades });
      const whole = { track, serial, base: null, rows: null, shades, spread: null, legend };
      updates.push({
        ...whole,
        ...(result && last?.step === step - 1 && spreading(result, last, shades)),
      });
    };
    const shared = session.runs.length > 1 && NUMERIC.includes(layer) ? session.runs : [];
    const painters = shared.map((run) => {
      const painter = new Painter(live, session.result(run));
      painter.layer(layer, run);
      return painter;
    });
    const scale = painters.map(({ ends, hasGaps }) => [ends, hasGaps]);
    for (const run of session.runs) {
      const result = session.result(run);
      draw(
        run.id,
        `${result.serial} ${layer} ${scale}`,
        result.step,
        () => new Painter(live, result, painters).layer(layer, run),
        result,
      );
    }
    for (const one of session.replayed) {
      const { step } = session.result(session.runs[0]);
      const caption = layer === live.blank.layer ? "" : "χ̂, as the recording has no other layer.";
      const picture = {
        shades: one.shades[step],
        legend: legendOf(caption, "belief", "unreached"),
      };
      draw(idOfReplayed(session, one), `${step} ${layer}`, step, () => picture);
    }
    return updates;
  }
}

function spreading(result: Result, last: Drawn, shades: Uint16Array): Partial<MapUpdate> {
  const answered = result.acts.findLast(({ note }) => note)?.rows ?? [];
  if (answered.length !== 1) return {};
  const most = Math.min(result.settings.t, 255);
  const hops = hopCounts(result.graph, answered, most);
  const changed: number[] = [];
  for (let row = 0; row < shades.length; row++)
    if (shades[row] !== last.shades[row]) changed.push(row);
  return {
    base: last.serial,
    rows: new Uint32Array(changed),
    shades: new Uint16Array(changed.map((row) => shades[row])),
    spread: {
      hops: new Uint8Array(changed.map((row) => (hops[row] < 0 ? most : hops[row]))),
      most,
    },
  };
}

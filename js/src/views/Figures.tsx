/** The figures under or beside the maps. Each one's title is a menu of the others. */

import { useState } from "preact/hooks";
import { Chart } from "../charts/Chart";
import { Select } from "../controls";
import { Diffusion, diffusionTitle, MOST_UNASKED_ROWS } from "../diffusion/Diffusion";
import type { Named, TrackStatus } from "../link/protocol";
import { CAUSES } from "../state/causes";
import { useWidget, type Widget } from "../state/hooks";

const DIFFUSION = "diffusion";

export function figuresOf({ status, shows }: Widget, track: TrackStatus): Named[] {
  const offered = track.charts.filter(({ name }) => name !== CAUSES || shows("truth"));
  const charts = shows("charts") ? offered : [];
  if (!track.stages || !shows("diffusion") || status.replay) return charts;
  const diffusion = { name: DIFFUSION, title: diffusionTitle(track) };
  return status.n > MOST_UNASKED_ROWS ? [...charts, diffusion] : [diffusion, ...charts];
}

/** For each of these places, the first of its track's figures that no earlier place shows. */
export function firstFigures(widget: Widget, tracks: TrackStatus[], wishes: string[][] = []) {
  const taken: string[] = [];
  for (const [place, track] of tracks.entries()) {
    const names = figuresOf(widget, track).map(({ name }) => name);
    const own = track.charts.slice(1, track.own_charts).map(({ name }) => name);
    const order = [...(wishes[place] ?? []), ...names.filter((name) => !own.includes(name))];
    taken.push(order.find((name) => names.includes(name) && !taken.includes(name)) ?? names[0]);
  }
  return taken;
}

export function Figure({ track, first }: { track: TrackStatus; first: string | undefined }) {
  const widget = useWidget();
  const [chosen, setChosen] = useState<string>();
  const figures = figuresOf(widget, track);
  const name = figures.find((one) => one.name === chosen)?.name ?? first;
  if (!name) return <div class="lw-figure" />;
  const heading = (
    <Select
      label="Figure"
      value={name}
      options={figures.map((one) => [one.name, one.title])}
      onChoose={(to) => {
        if (widget.shared.stage?.track === track.id) widget.store.set({ stage: null });
        setChosen(to);
      }}
    />
  );
  return name === DIFFUSION ? (
    <Diffusion track={track} heading={heading} />
  ) : (
    <Chart track={track} name={name} heading={heading} />
  );
}

import { Swatch } from "../card/pieces";
import { Select } from "../controls";
import type { Legend as LegendData, TrackStatus } from "../link/protocol";
import { CAUSES, chooseCause } from "../state/causes";
import { useWidget } from "../state/hooks";
import { letterOf } from "../state/status";
import { shadeColour } from "../state/theme";

const MOST_LISTED = 6;

const COUNT = /\(([^()]+)\)$/;

/** A key that counts rows, as "wrong (12)" does, gives each map's count in turn. */
function withEachCount(label: string, shade: number, legends: LegendData[]): string {
  const labels = legends.map(({ keys }) => keys.find((key) => key.shade === shade)?.label ?? "");
  if (labels.every((one) => one === label)) return label;
  return label.replace(
    COUNT,
    () => `(${labels.map((one) => COUNT.exec(one)?.[1] ?? 0).join(" / ")})`,
  );
}

/** One line: what the colours mean, and the menu of layers. */
export function Legend({ tracks }: { tracks: TrackStatus[] }) {
  const widget = useWidget();
  const { store, status, shared, constants, ui } = widget;
  const legends = tracks.flatMap(({ id }) => store.maps.get(id)?.update.legend ?? []);
  const legend = legends.find(({ hues }) => hues !== "belief") ?? legends[0];
  if (status.blind || !legend) return <div class="lw-legend" />;

  const replaced = !!(shared.stage ?? shared.trial) && tracks.length === 1;
  const { hues, gap, keys, ramp } = replaced
    ? { hues: shared.stage ? "belief" : "classes", gap: "unreached", keys: [], ramp: null }
    : legend;
  const { classes } = tracks.find(({ id }) => id === status.lead) ?? tracks[0];
  const listed = hues !== "other" && ui.view !== "label" && classes.length <= MOST_LISTED;
  const { levels, fades, quantity_slot, class_slots } = constants;
  const colour = (shade: number) => shadeColour(constants, ui.theme, shade);
  const dot = (shade: number) => <i class="lw-swatch" style={{ background: colour(shade) }} />;
  const firsts = (classes.length ? classes.slice(0, 2) : [{ id: 0 }]).map(
    ({ id }) => (id % class_slots) * levels,
  );
  const stops = [0, 1, 2, 3].map(
    (i) => quantity_slot * levels + Math.round((i * (levels - 1)) / 3),
  );

  return (
    <div class="lw-legend">
      <div class="lw-keys">
        {listed &&
          classes.map(({ id, name }) => (
            <button
              type="button"
              key={id}
              aria-pressed={shared.only === id}
              title="Show only this class"
              onClick={() => store.set({ only: shared.only === id ? null : id })}
            >
              <Swatch id={id} />
              <span class="lw-name">{name}</span>
            </button>
          ))}
        {keys.map(({ label, shade }) =>
          status.layer === CAUSES ? (
            <button
              type="button"
              key={shade}
              aria-pressed={shared.cause === label}
              title="Show only this cause"
              onClick={() => chooseCause(widget, shared.cause === label ? null : label)}
            >
              {dot(shade)}
              <span class="lw-name">{label}</span>
            </button>
          ) : (
            <span key={shade}>
              {dot(shade)}
              <span class="lw-name">{withEachCount(label, shade, legends)}</span>
            </span>
          ),
        )}
        {ramp && (
          <span>
            {ramp.low}
            <i
              class="lw-ramp"
              style={{ background: `linear-gradient(90deg,${stops.map(colour)})` }}
            />
            {ramp.high}
          </span>
        )}
        {gap && (
          <span>
            <i class="lw-mark-gap" />
            {gap}
          </span>
        )}
        {hues === "belief" && (
          <>
            <span title="Little of any answer arrives">
              <span class="lw-swatches">{firsts.map((first) => dot(first + levels - fades))}</span>
              faint
            </span>
            <span title="Two classes pull almost equally">
              {dot(firsts[0] + fades - 1)}
              contested
            </span>
          </>
        )}
        <span>
          <i class="lw-mark-answered" />
          answered
        </span>
        <span>
          <i class="lw-mark-asked" />
          asked
        </span>
      </div>
      {ui.view !== "label" && <LayerMenu />}
    </div>
  );
}

/** While a stage or a trial is on a map, the menu names that, and choosing a layer ends it. */
export function LayerMenu() {
  const { store, status, shared, shows } = useWidget();
  if (!shows("layers") || status.blind) return null;
  const replaced = status.tracks.find(({ id }) => id === (shared.stage ?? shared.trial)?.track);
  const layers = status.layers
    .filter((layer) => shows("truth") || !layer.needs_truth || layer.name === status.layer)
    .map(({ name, title }) => [name, title] as const);
  const letter = replaced && letterOf(status, replaced);
  const instead = `${shared.stage ? "A diffusion stage" : "A trial"}${letter ? ` on ${letter}` : ""}`;
  return (
    <Select
      label="Layer"
      value={replaced ? "" : status.layer}
      options={replaced ? [["", instead], ...layers] : layers}
      onChoose={(layer) => {
        store.set({ stage: null, trial: null });
        store.steer("set_layer", { layer });
      }}
    />
  );
}

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ClassPicker } from "../card/ClassPicker";
import type { TrackStatus } from "../link/protocol";
import { flaggedRows } from "../link/wire";
import { useWidget } from "../state/hooks";
import { canAnswer, inGame } from "../state/status";
import { MapCanvas } from "./canvas";
import { type Point, rowsInside } from "./geometry";
import { MapButtons } from "./MapButtons";
import { MapState } from "./MapState";
import { anchors } from "./names";
import { usePicture } from "./picture";
import { beside, dodge, place } from "./placing";
import { Tooltip, TouchedValue } from "./Tooltip";

const WAVE_MILLISECONDS = { teach: 900, label: 250, debug: 250 };
// More classes than this don't fit the legend, so their names go on the map.
const MOST_UNNAMED = 6;

export function MapView({ track }: { track: TrackStatus }) {
  const { store, status, shared, layout, constants, ui, setUi, shows } = useWidget();
  const canvas = useRef<HTMLCanvasElement>(null);
  const ring = useRef<HTMLDivElement>(null);
  const popover = useRef<HTMLDivElement>(null);
  const ticker = useRef<HTMLDivElement>(null);
  const map = useRef<MapCanvas | null>(null);
  const lassoed = useRef(false);
  const [hover, setHover] = useState<{ row: number; at: Point } | null>(null);

  const { legend, painted, ...ground } = usePicture(track);
  const { card } = store;
  const selected = status.selected?.row ?? null;
  // The page may have moved on to a card that the kernel's status doesn't name yet.
  const followsCard = track.query !== null && track.query === status.card?.row;
  const query = followsCard && card && card.row !== selected ? card.row : track.query;
  const named =
    legend?.hues !== "other" && (ui.view === "label" || track.classes.length > MOST_UNNAMED);
  const places = useMemo(
    () =>
      named
        ? anchors(layout.positions, ground.shades, constants.levels, constants.class_slots)
        : null,
    [named, layout, ground.shades],
  );

  useLayoutEffect(() => {
    if (!canvas.current) return;
    const drawing = new MapCanvas(canvas.current, store.camera, (wave) => {
      place(ring.current, drawing.ring()?.at);
      dodge(canvas.current?.parentElement?.querySelector(".lw-map-foot"), drawing.ring()?.at);
      if (store.card) beside(popover.current, drawing.locate(store.card.row));
      if (ticker.current) {
        ticker.current.textContent = wave
          ? `diffusion step ${wave.step} of ${wave.spread.most}`
          : "";
      }
    });
    map.current = drawing;
    return () => drawing.close();
  }, []);

  useLayoutEffect(() => {
    if (!map.current) return;
    const unhurried = WAVE_MILLISECONDS[ui.view];
    map.current.lasso = shared.lasso;
    map.current.show(
      { ...ground, layout, constants, theme: ui.theme },
      {
        track,
        query,
        selected,
        spotlight: shared.spotlight?.track === track.id ? shared.spotlight : null,
        anchors: places,
        shadedAnswers: legend?.hues === "other" && status.layer === "order",
      },
      painted,
      status.playing ? Math.min(unhurried, 900 * status.pace) : unhurried,
    );
  });

  useLayoutEffect(() => {
    if (selected !== null) map.current?.reveal(selected);
  }, [selected]);

  const pointOf = (event: MouseEvent): Point => [event.offsetX, event.offsetY];
  const interactive = !status.replay && !status.blind;
  const inspecting = shared.spotlight !== null || ui.tool === "inspect";

  function onClick(event: MouseEvent) {
    if (!interactive || event.shiftKey || lassoed.current) return;
    const row = map.current?.rowAt(pointOf(event)) ?? null;
    if (inGame(status) && !inspecting && track.role === "player") {
      if (row !== null && event.detail < 2) store.simulate(row);
      return;
    }
    if (row !== null) map.current?.reveal(row);
    store.select(row);
    const offers = row !== null && (row === query || (ui.view === "teach" && !inspecting));
    setUi({ picker: offers ? { track: track.id, row } : null });
  }

  function onPointerDown(event: PointerEvent) {
    const allowed = interactive && shows("lasso") && !inGame(status);
    lassoed.current = allowed && (shared.lasso || event.shiftKey);
    if (!lassoed.current || !map.current) return;
    canvas.current?.setPointerCapture(event.pointerId);
    map.current.outline = [pointOf(event)];
  }

  function onPointerMove(event: PointerEvent) {
    const drawing = map.current;
    if (drawing?.outline.length) {
      drawing.outline.push(pointOf(event));
      drawing.remark();
    }
    const row = event.buttons || !interactive ? null : (drawing?.rowAt(pointOf(event)) ?? null);
    if (row !== (hover?.row ?? null)) setHover(row === null ? null : { row, at: pointOf(event) });
  }

  function onPointerUp() {
    const drawing = map.current;
    if (!drawing?.outline.length) return;
    const inside = rowsInside(layout.positions, drawing.projection, drawing.outline);
    drawing.outline = [];
    store.selectRows(flaggedRows(inside));
    store.set({ lasso: false });
  }

  const picking =
    ui.picker?.track === track.id &&
    ui.picker.row === card?.row &&
    !store.desk.isStale(status) &&
    canAnswer(status) &&
    store.classes.length > 0;
  return (
    <div
      class="lw-map"
      data-part="map"
      data-behind={track.behind}
      data-cursor={shared.lasso ? "lasso" : hover ? "point" : "pan"}
    >
      <canvas
        ref={canvas}
        role="img"
        aria-label={`Map of ${status.n} rows for ${track.title}. Arrow keys move between points.`}
        onClick={onClick}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onPointerLeave={() => setHover(null)}
        onWheel={() => setHover(null)}
      />
      {query !== null && <div ref={ring} key={query} class="lw-ring" data-asked={query} />}
      {ui.view === "teach" && <div ref={ticker} class="lw-ticker" />}
      <MapButtons />
      <MapState track={track} caption={legend?.caption ?? ""} />
      {picking ? (
        <div ref={popover} class="lw-popover">
          <ClassPicker shape="popover" />
          {card && matchMedia("(hover: none)").matches && (
            <TouchedValue track={track} row={card.row} />
          )}
        </div>
      ) : (
        hover && hover.row < status.n && <Tooltip track={track} row={hover.row} at={hover.at} />
      )}
    </div>
  );
}

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ClassPicker } from "../card/ClassPicker";
import type { Edges } from "../link/types";
import { useLookup, useView } from "../state/hooks";
import { shows } from "../state/scene";
import { MapCanvas } from "./canvas";
import { type Point, rowsInside } from "./geometry";
import { LayoutBadge } from "./LayoutBadge";
import { MapButtons } from "./MapButtons";
import { beside, place } from "./placing";
import { Tooltip } from "./Tooltip";

const WAVE_MILLISECONDS = { alone: 280, beside: 1100 };

export function MapView({ index }: { index: number }) {
  const { session, scene, ui } = useView();
  const pane = scene.panes[index];
  const canvas = useRef<HTMLCanvasElement>(null);
  const ring = useRef<HTMLDivElement>(null);
  const popover = useRef<HTMLDivElement>(null);
  const ticker = useRef<HTMLDivElement>(null);
  const map = useRef<MapCanvas | null>(null);
  const [hover, setHover] = useState<{ row: number; at: Point } | null>(null);

  const overlay = ui.overlay?.pane === index ? ui.overlay : null;
  const shades = overlay?.shades?.length === scene.n ? overlay.shades : pane.shades;
  const graphKey = JSON.stringify([pane.settings, scene.stamp.split(":")[0]]);
  const graph = useLookup<Edges>("edges", scene.layer === "edges" ? { pane: index } : null, {
    key: graphKey,
  });
  const emphasis = useMemo(() => {
    if (ui.region || ui.found || ui.only === null) return ui.region ?? ui.found;
    return Uint8Array.from(
      shades,
      (shade) => +(Math.floor(shade / scene.constants.levels) === ui.only),
    );
  }, [ui.region, ui.found, ui.only, shades]);
  // In a shared run only the lead asks; a ring on the other maps would be a question never put.
  const asks =
    scene.mode === "shared" && pane.role !== "branch" && !scene.panes.some((p) => p.role);
  const query = asks ? scene.panes[scene.lead].query : pane.query;

  useLayoutEffect(() => {
    if (!canvas.current) return;
    const drawing = new MapCanvas(canvas.current, session.camera, (wave) => {
      place(ring.current, drawing.ring()?.at);
      const row = session.card?.row;
      if (row !== undefined) beside(popover.current, drawing.locate(row));
      if (ticker.current) {
        ticker.current.textContent = wave ? `diffusion step ${wave.step} of ${wave.spread.t}` : "";
      }
    });
    map.current = drawing;
    return () => drawing.close();
  }, []);

  useLayoutEffect(() => {
    const unhurried = WAVE_MILLISECONDS[scene.panes.length > 1 ? "beside" : "alone"];
    map.current?.show({
      positions: scene.positions,
      layout: scene.layout.kind,
      pane,
      shades,
      emphasis: overlay?.emphasis?.length === scene.n ? overlay.emphasis : emphasis,
      edges: overlay?.edges ?? graph ?? null,
      alertEdges: !!overlay?.alert,
      query,
      selected: ui.selected,
      shadedAnswers: scene.layer === "order",
      lasso: ui.lasso,
      waveMilliseconds: ui.playing ? Math.min(unhurried, 0.9 * ui.pace) : unhurried,
      constants: scene.constants,
      theme: ui.theme,
    });
    if (popover.current) map.current?.invalidate();
  });

  useLayoutEffect(() => {
    if (ui.selected !== null && index === scene.lead) map.current?.reveal(ui.selected);
  }, [ui.selected]);

  const pointOf = (event: MouseEvent): Point => [event.offsetX, event.offsetY];
  const interactive = !scene.replay && !scene.blind;

  function onClick(event: MouseEvent) {
    if (!interactive || event.shiftKey || lassoed.current) return;
    const row = map.current?.rowAt(pointOf(event)) ?? null;
    if (row === null) session.deselect();
    else if (scene.mode === "game") {
      if (pane.role === "player" && event.detail < 2) session.commit("simulate", { row });
    } else {
      map.current?.reveal(row);
      session.select(row, ui.tool === "inspect" ? null : index);
    }
  }

  const lassoed = useRef(false);
  function onPointerDown(event: PointerEvent) {
    lassoed.current = interactive && shows(scene, "lasso") && (ui.lasso || event.shiftKey);
    if (!lassoed.current || !map.current) return;
    canvas.current?.setPointerCapture(event.pointerId);
    map.current.outline = [pointOf(event)];
  }

  function onPointerMove(event: PointerEvent) {
    const drawing = map.current;
    if (drawing?.outline.length) {
      drawing.outline.push(pointOf(event));
      drawing.invalidate();
    }
    const row = event.buttons || scene.blind ? null : (drawing?.rowAt(pointOf(event)) ?? null);
    if (row !== (hover?.row ?? null)) setHover(row === null ? null : { row, at: pointOf(event) });
  }

  function onPointerUp() {
    const drawing = map.current;
    if (!drawing?.outline.length) return;
    const region = rowsInside(scene.positions, drawing.projection, drawing.outline);
    drawing.outline = [];
    drawing.invalidate();
    session.deselect();
    session.set({ region: region.includes(1) ? region : null, lasso: false, playing: false });
  }

  return (
    <div class="lw-map" data-cursor={ui.lasso ? "lasso" : hover && interactive ? "point" : "pan"}>
      <canvas
        ref={canvas}
        role="img"
        aria-label={`Map of ${scene.n} rows for ${pane.title}. Arrow keys move between points.`}
        onClick={onClick}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onPointerLeave={() => setHover(null)}
        onWheel={() => setHover(null)}
      />
      {query !== null && <div ref={ring} key={query} class="lw-ring" data-row={query} />}
      {scene.panes.length > 1 && <div ref={ticker} class="lw-ticker" />}
      {index === 0 && <LayoutBadge />}
      {index === scene.panes.length - 1 && <MapButtons />}
      {ui.picker === index && session.card ? (
        <div ref={popover} class="lw-popover">
          <ClassPicker compact />
        </div>
      ) : (
        hover && hover.row < scene.n && <Tooltip pane={index} row={hover.row} at={hover.at} />
      )}
    </div>
  );
}

/** What goes over a map's dots: answers, class names, and the rings round chosen points. */

import type { Constants, TrackStatus } from "../link/protocol";
import type { Shared } from "../state/store";
import { classColour, shadeColour, type Theme } from "../state/theme";
import type { Point, Projection } from "./geometry";
import { ALERT, drawEdges, drawRadius, drawRing, drawText, inks } from "./marks";
import { apart } from "./names";

export interface Marks {
  track: TrackStatus;
  query: number | null;
  selected: number | null;
  spotlight: Shared["spotlight"];
  /** Where each class's name belongs, if names are shown. */
  anchors: Map<number, Point> | null;
  /** Answers take the layer's colour, where that isn't a class. */
  shadedAnswers: boolean;
}

/** The map as it is being drawn. */
export interface Sheet {
  pen: CanvasRenderingContext2D;
  size: Point;
  em: number;
  projection: Projection;
  locate(row: number): Point;
  ring: { at: Point; outside: boolean } | null;
  answerRadius: number;
  shades: Uint16Array;
  emphasis: Uint8Array | null;
  constants: Constants;
  theme: Theme;
}

export const RING_EMS = 0.8;
const LONGEST_NAME = 22;

export function drawMarks(sheet: Sheet, marks: Marks): void {
  const { pen, em, ring, theme, locate } = sheet;
  const style = inks(theme);
  const { radius, ink } = marks.track;
  if (marks.spotlight) drawSpotlight(sheet, marks.spotlight);
  drawAnswers(sheet, marks);
  if (marks.anchors) drawNames(sheet, marks.track, marks.anchors);
  if (radius && ring && !ring.outside) {
    const unit = 65535 * sheet.projection.scale;
    const [across, up] = [radius.across * unit, radius.up * unit];
    drawRadius(pen, ring.at, [across, up], ink[theme], style.paper);
    const away = Math.max(across, RING_EMS * em) + 0.7 * em;
    const x = ring.at[0] + (ring.at[0] + away + em > sheet.size[0] ? -away : away);
    pen.font = `700 ${1.15 * em}px system-ui`;
    drawText(pen, radius.name, [x, ring.at[1]], ink[theme], style.paper);
  }
  if (ring) {
    pen.setLineDash(ring.outside ? [4, 4] : []);
    drawRing(pen, ring.at, RING_EMS * em, { ...style, width: 0.2 * em });
    pen.setLineDash([]);
    if (!ring.outside && !radius)
      drawRing(pen, ring.at, 1, { ...style, width: 2, fill: style.ink });
  }
  if (marks.selected !== null && marks.selected !== marks.query) {
    const chosen = { ...style, ink: ALERT[theme], width: 0.19 * em };
    drawRing(pen, locate(marks.selected), 0.55 * em, chosen);
  }
}

function drawAnswers(sheet: Sheet, { track, shadedAnswers }: Marks): void {
  const { pen, constants, theme, answerRadius } = sheet;
  track.ring_rows.forEach((row, i) => {
    const fill = shadedAnswers
      ? shadeColour(constants, theme, sheet.shades[row])
      : classColour(constants, theme, track.ring_classes[i]);
    pen.globalAlpha = sheet.emphasis?.[row] === 0 ? 0.2 : 1;
    drawRing(pen, sheet.locate(row), answerRadius, {
      ...inks(theme),
      width: answerRadius / 3.6,
      fill,
    });
  });
  pen.globalAlpha = 1;
}

/** A point's edges, and a dashed line from each answer that reaches it. */
function drawSpotlight(sheet: Sheet, { row, neighbours, causes }: NonNullable<Marks["spotlight"]>) {
  const { pen, locate, theme } = sheet;
  const star = (others: number[]) => ({
    total: others.length,
    ends: Uint32Array.from(others.flatMap((other) => [row, other])),
    strengths: new Uint8Array(others.length).fill(255),
  });
  const style = inks(theme);
  drawEdges(pen, star(neighbours), locate, style.ink, 1);
  drawEdges(pen, star(causes), locate, style.paper, 3.5);
  pen.setLineDash([4, 3]);
  drawEdges(pen, star(causes), locate, style.ink, 1.5);
  pen.setLineDash([]);
  for (const cause of causes)
    drawRing(pen, locate(cause), 0.55 * sheet.em, { ...style, width: 1.5 });
}

function drawNames(sheet: Sheet, track: TrackStatus, anchors: Map<number, Point>): void {
  const { pen, em, projection, constants, ring } = sheet;
  pen.font = `600 ${0.85 * em}px system-ui`;
  const names = track.classes
    .toSorted((one, other) => other.predicted - one.predicted)
    .flatMap(({ id, name }) => {
      const anchor = anchors.get(id % constants.class_slots);
      if (!anchor) return [];
      const text = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
      const at: Point = [
        projection.left + projection.scale * anchor[0],
        projection.bottom - projection.scale * anchor[1],
      ];
      return [{ text, at, width: pen.measureText(text).width + 4, height: em }];
    });
  const side = 2 * RING_EMS * em;
  const { ink, paper } = inks(sheet.theme);
  apart(names, sheet.size, ring ? [{ at: ring.at, width: side, height: side }] : []).forEach(
    (at, i) => {
      if (at) drawText(pen, names[i].text, at, ink, paper);
    },
  );
}

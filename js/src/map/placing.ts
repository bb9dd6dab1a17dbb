/** Positions HTML over the map. */

import type { Point } from "./geometry";

const [GAP, MARGIN] = [18, 4];

export function place(element: HTMLElement | null, at: Point | undefined): void {
  if (element && at) Object.assign(element.style, { left: `${at[0]}px`, top: `${at[1]}px` });
}

/** Move the badges from the map's foot to its top while they would cover this point. */
export function dodge(foot: HTMLElement | null | undefined, at: Point | undefined): void {
  if (!foot?.parentElement) return;
  const right = Math.max(0, ...[...foot.children].map((badge) => badge.clientWidth));
  const top = foot.parentElement.clientHeight - foot.offsetHeight;
  foot.toggleAttribute("data-raised", !!at && at[0] < right + GAP && at[1] > top - GAP);
}

/** Next to a point, on whichever side has room. */
export function beside(element: HTMLElement | null, [x, y]: Point): void {
  if (!element) return;
  const { clientWidth, clientHeight } = element.parentElement ?? element;
  const { offsetWidth: width, offsetHeight: height } = element;
  const held = (at: number, room: number) => Math.max(MARGIN, Math.min(at, room - MARGIN));
  const top = held(y - height / 2, clientHeight - height);
  if (x + GAP + width < clientWidth) place(element, [x + GAP, top]);
  else if (x - GAP - width > 0) place(element, [x - GAP - width, top]);
  else {
    const below = y < clientHeight / 2 ? y + GAP : y - GAP - height;
    place(element, [held(x - width / 2, clientWidth - width), held(below, clientHeight - height)]);
  }
}

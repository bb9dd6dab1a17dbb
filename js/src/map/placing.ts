/** Positions HTML over the map. */

import type { Point } from "./geometry";

export function place(element: HTMLElement | null, at: Point | undefined): void {
  if (element && at) Object.assign(element.style, { left: `${at[0]}px`, top: `${at[1]}px` });
}

/** Next to a point, on whichever side has room. */
export function beside(element: HTMLElement | null, [x, y]: Point): void {
  if (!element) return;
  const { clientWidth, clientHeight } = element.parentElement ?? element;
  const { offsetWidth: width, offsetHeight: height } = element;
  const left = x + 22 + width < clientWidth ? x + 22 : Math.max(4, x - 22 - width);
  place(element, [left, Math.max(4, Math.min(y - height / 2, clientHeight - height - 4))]);
}

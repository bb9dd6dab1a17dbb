/** Who has the keys. Any gesture gives them to the widget, and no redrawing takes them away. */

import type { Typing } from "./machine";

/** Controls in which characters are text. */
export const FIELDS = "textarea, select, input:not([type=range], [type=checkbox])";

// Someone who is writing a sentence may pause for longer than a burst allows.
const SENTENCE_PAUSE = 2000;
const FIELD_GONE = "The box you were typing in has closed, so these keys were ignored.";

/** Returns a function through which to redraw the widget. */
export function keepFocus(root: HTMLElement, typing: Typing): (draw: () => void) => void {
  const takeKeys = () => root.focus({ preventScroll: true });
  const isOwn = (target: EventTarget | null) => !(target as Element).closest(".lw-own");
  /** The field that has had a character since the last Enter or click. */
  let writingIn: EventTarget | null = null;

  /** If the focused control has gone or been disabled, the next key must not reach the notebook. */
  function recover(control: HTMLElement) {
    if (!root.isConnected || root.matches(":focus, :has(:focus:not(:disabled))")) return;
    control.focus({ preventScroll: true }); // it may only have been moved
    if (root.matches(":has(:focus:not(:disabled))")) return;
    takeKeys();
    if (control === writingIn && !control.matches(".lw-typeahead")) {
      typing.derail(FIELD_GONE, performance.now(), SENTENCE_PAUSE);
    }
  }

  root.addEventListener("input", ({ target }) => {
    writingIn = (target as Element).matches("input[type=text], input[type=search]") ? target : null;
  });
  // Chromium reports this before it removes a focused control, also when a part redraws itself.
  root.addEventListener("focusout", ({ target, relatedTarget }) => {
    const control = target as HTMLElement;
    if (!relatedTarget) queueMicrotask(() => control.isConnected || recover(control));
  });
  root.addEventListener("pointerdown", ({ target }) => {
    writingIn = null;
    if (!root.matches(":focus-within") && isOwn(target)) takeKeys();
    if (target instanceof HTMLSelectElement) target.removeAttribute("data-by-keys");
  });
  // With Shift, JupyterLab would select cells and take the keys, and a browser would select text.
  root.addEventListener("mousedown", (event) => {
    if (!event.shiftKey) return;
    event.stopPropagation();
    if (!(event.target instanceof HTMLCanvasElement)) return;
    event.preventDefault();
    takeKeys();
  });
  root.addEventListener("keydown", ({ target, key }) => {
    if (key === "Enter" || key === "Escape") writingIn = null;
    if (target instanceof HTMLSelectElement) target.setAttribute("data-by-keys", "");
  });
  // A button that was clicked would take the next Enter, and a closed menu the letters and digits.
  root.addEventListener("click", ({ target, detail }) => {
    const button = (target as Element).closest("button, summary");
    if (detail && button?.matches(":focus") && isOwn(button)) takeKeys();
  });
  root.addEventListener("change", ({ target }) => {
    if ((target as Element).matches("select:not([data-by-keys])") && isOwn(target)) takeKeys();
  });

  return (draw) => {
    const focused = root.querySelector<HTMLElement>(":focus");
    draw();
    if (focused) recover(focused);
  };
}

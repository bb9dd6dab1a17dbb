/** The keyboard. A widget takes keys only while it has focus, and leaves the host its chords. */

import { lettersType, offered } from "../card/ClassPicker";
import { classKeys } from "../card/classKeys";
import { type Point, rowTowards } from "../map/geometry";
import type { Widget } from "../state/hooks";
import { inGame, inPast, leadOf } from "../state/status";
import { stepForward, togglePlay } from "../timeline/Timeline";
import { nextWrong } from "../tools/Inspect";

const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
const STRIDE = 65535 / 30;
// On a Mac, Alt changes the character; the key's place stays.
const PLACES: Record<string, string> = {
  BracketLeft: "[",
  BracketRight: "]",
  Equal: "=",
  Minus: "-",
};

type Command = (widget: Widget) => unknown;

const VIEWING: Record<string, Command> = {
  p: togglePlay,
  n: stepForward,
  "[": ({ store, shows }) => shows("timeline") && store.change("seek_by", { steps: -1 }),
  "]": ({ store }) => store.change("seek_by", { steps: 1 }),
  "+": ({ store }) => store.camera.zoomBy(1.6),
  "=": ({ store }) => store.camera.zoomBy(1.6),
  "-": ({ store }) => store.camera.zoomBy(1 / 1.6),
  f: ({ store }) => store.camera.reset(),
  "?": ({ ui, setUi }) => setUi({ tool: ui.tool === "keys" ? null : "keys" }),
};

// The status lags behind the keys, so the kernel decides whether there is anything to undo.
const EDITING: Record<string, Command> = {
  s: ({ store }) => store.skip(),
  u: ({ store, status }) => (!inPast(status) || status.can_undo) && store.undo(),
  r: ({ store, status }) => !inPast(status) && store.edit("redo", {}),
  w: nextWrong,
  "/": (widget) => focusTypeahead(widget) || widget.setUi({ typing: true }),
};

/** Saving, running the cell and the like stay the notebook's. Its undo would rewrite cells. */
function belongsToHost(event: KeyboardEvent): boolean {
  if (event.key === "Enter") return event.shiftKey || event.ctrlKey || event.metaKey;
  return isChord(event) && !"acvxyz".includes(event.key.toLowerCase());
}

const isChord = (event: KeyboardEvent) => (event.ctrlKey && !event.altKey) || event.metaKey;

export function listenForKeys(root: HTMLElement, current: () => Widget | null): () => void {
  // Some hosts see keys before the widget does. They skip those under this attribute.
  function claim(event: KeyboardEvent) {
    if (!event.composedPath().includes(root)) return;
    root.toggleAttribute("data-lm-suppress-shortcuts", !belongsToHost(event));
  }
  function onKeyDown(event: KeyboardEvent) {
    if (belongsToHost(event)) return;
    event.stopPropagation();
    const widget = current();
    const foreign = (event.target as Element).closest(".lw-own");
    if (widget && !foreign && handle(event, widget)) event.preventDefault();
  }
  window.addEventListener("keydown", claim, true);
  root.addEventListener("keydown", onKeyDown);
  return () => window.removeEventListener("keydown", claim, true);
}

function handle(event: KeyboardEvent, widget: Widget): boolean {
  const { store, status, root } = widget;
  const target = event.target as HTMLElement;
  const writing = target.matches("textarea, select, input:not([type=range], [type=checkbox])");
  const place = PLACES[event.code] ?? /^Key([SURPNFW])$/.exec(event.code)?.[1].toLowerCase();
  const withAlt = event.altKey && !event.ctrlKey && place;
  const key = withAlt || event.key;
  const inTypeahead = target.matches(".lw-typeahead");

  if (key === "Escape") return leave(widget, target);
  if (isChord(event)) {
    const editsText = writing && !(inTypeahead && !(target as HTMLInputElement).value);
    if (!/^[zy]$/i.test(key) || status.replay || editsText) return false;
    EDITING[key.toLowerCase() === "z" && !event.shiftKey ? "u" : "r"](widget);
    return true;
  }
  if (writing && !(withAlt && inTypeahead)) return false;
  const id = classKeys(leadOf(status).classes).get(key);
  if (id !== undefined) {
    // Batch hides the card, and no key may answer a row that isn't on screen.
    if (!event.repeat && showsRow(root)) store.answer(id);
    return true;
  }
  if (!withAlt && /^[^\s/]$/u.test(key) && (lettersType(widget) || /\d/.test(key))) {
    focusTypeahead(widget); // the character then lands in the box
    return false;
  }
  const name = key.toLowerCase();
  const command = VIEWING[name] ?? (status.replay ? undefined : EDITING[name]);
  if (command) {
    const unseen = name === "s" && !showsRow(root);
    if (!unseen && (!event.repeat || "[]+=-".includes(key))) command(widget);
    return true;
  }
  if (status.replay || target !== root) return false;
  if (key in ARROWS) return move(widget, ARROWS[key], event.shiftKey);
  if (key === "Enter" && !event.repeat && showsRow(root)) accept(widget);
  return key === "Enter";
}

const showsRow = (root: HTMLElement): boolean =>
  !!root.querySelector("[data-part=card]") || root.dataset.widget === "map";

function focusTypeahead({ root }: Widget): boolean {
  const box = root.querySelector<HTMLElement>(".lw-typeahead");
  box?.focus({ preventScroll: true });
  return !!box;
}

function accept(widget: Widget): void {
  const { store, status } = widget;
  const id = offered(widget);
  if (inGame(status) && status.selected) store.simulate(status.selected.row);
  else if (id !== undefined) store.answer(id);
}

function move({ store, status, layout }: Widget, direction: Point, small: boolean): boolean {
  if (status.blind) return false;
  const stride = small ? 0 : STRIDE / store.camera.k;
  store.select(rowTowards(layout.positions, store.card?.row ?? 0, direction, stride));
  return true;
}

/** Each press undoes one level of engagement, and the last hands the keys back to the notebook. */
function leave({ store, status, shared, root, ui, setUi }: Widget, target: HTMLElement): boolean {
  if (ui.menu || shared.lasso) {
    setUi({ menu: false });
    store.set({ lasso: false });
  } else if (
    status.selected ||
    store.selection.length ||
    ui.typing ||
    target.matches(".lw-typeahead")
  ) {
    setUi({ typing: false, picker: null });
    if (!target.matches(".lw-typeahead")) store.select(null);
  } else if (shared.stage || shared.trial) store.set({ stage: null, trial: null });
  else if (target === root) {
    root.parentElement?.closest<HTMLElement>(".jp-Cell")?.focus({ preventScroll: true });
    root.blur();
    return true;
  }
  root.focus({ preventScroll: true });
  return true;
}

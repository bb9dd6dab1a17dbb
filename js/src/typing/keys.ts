/**
 * Sends each key where it belongs: to the host, to a field, to a command, or to the typing machine.
 * A widget takes keys only while it has focus, and leaves the host its chords.
 */

import { lettersType, offered, offersTruth } from "../card/ClassPicker";
import { type Point, rowTowards } from "../map/geometry";
import type { Widget } from "../state/hooks";
import { inGame, inPast } from "../state/status";
import { stepForward, togglePlay } from "../timeline/Timeline";
import { nextWrong } from "../tools/Inspect";
import { FIELDS } from "./focus";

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

const PAST = "The past can't be changed. Go back to the present first.";
const NO_CARD = "Not recorded: no card is on screen here.";

/** Returns false if it can't be done now. */
type Command = (widget: Widget, at: number) => unknown;

const VIEWING: Record<string, Command> = {
  p: togglePlay,
  n: stepForward,
  "[": ({ store, status, shows }) =>
    shows("timeline") && !status.blind && store.change("seek_by", { steps: -1 }),
  "]": ({ store }) => store.change("seek_by", { steps: 1 }),
  "+": ({ store }) => store.camera.zoomBy(1.6),
  "=": ({ store }) => store.camera.zoomBy(1.6),
  "-": ({ store }) => store.camera.zoomBy(1 / 1.6),
  f: ({ store }) => store.camera.reset(),
  "?": ({ ui, setUi }) => setUi({ tool: ui.tool === "keys" ? null : "keys" }),
};

// The status lags behind the keys, so the kernel decides whether there is anything to undo.
const EDITING: Record<string, Command> = {
  s: ({ store, root }, at) => (showsRow(root) ? store.typing.skip(at) : store.remark(NO_CARD)),
  u: ({ store, status }) => (inPast(status) ? store.remark(PAST) : store.undo()),
  r: ({ store, status }) => (inPast(status) ? store.remark(PAST) : store.edit("redo", {})),
  w: nextWrong,
  "/": (widget) =>
    focusTypeahead(widget) || (showsRow(widget.root) && widget.setUi({ typing: true })),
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

/** Returns whether the key is used up. If not, the browser does what it usually does. */
function handle(event: KeyboardEvent, widget: Widget): boolean {
  const { store, status } = widget;
  const [target, at] = [event.target as HTMLElement, event.timeStamp];
  const place = PLACES[event.code] ?? /^Key([SURPNFW])$/.exec(event.code)?.[1].toLowerCase();
  const command = event.altKey && !event.ctrlKey && place;
  const [inField, inTypeahead] = [target.matches(FIELDS), target.matches(".lw-typeahead")];

  if (event.isComposing) return false;
  if (event.key === "Escape") return leave(widget, target);
  if (isChord(event)) {
    const editsText = inField && !(inTypeahead && !store.typing.text);
    if (!/^[zy]$/i.test(event.key) || status.replay || editsText) return false;
    return run(event.key.toLowerCase() === "z" && !event.shiftKey ? "u" : "r", event, widget);
  }
  if (inField && !inTypeahead) return false;
  if (command) return run(command, event, widget);
  const { key } = event;
  if (event.altKey && !event.ctrlKey && /^[a-z\d]$/i.test(key)) return false; // the browser's
  const isCharacter = [...key].length === 1 || key === "Dead" || key === "Process";
  if (["Enter", " "].includes(key) && target.matches("button, summary, a, [type=checkbox]")) {
    if (key === " " || !target.matches("[type=checkbox]")) return false;
  }
  if (!inField && (key === "Enter" || (isCharacter && key !== "/"))) {
    if (store.typing.refusesStray(key, at)) return true;
  }
  if (key === "Enter") return event.repeat || accept(widget, at);
  if (isCharacter) return !inTypeahead && character(event, widget);
  return navigate(event, widget);
}

function character(event: KeyboardEvent, widget: Widget): boolean {
  const { store, status, root } = widget;
  const { key, timeStamp: at } = event;
  const isDigit = /^\d$/.test(key);
  if (isDigit && (event.repeat || (showsRow(root) && store.typing.digit(key, at)))) return true;
  const spells = lettersType(widget) && (!"/ ".includes(key) || store.typing.isMidWord(at));
  // The character then lands in the box.
  if ((spells || isDigit || store.typing.text) && focusTypeahead(widget)) return false;
  const name = key.toLowerCase();
  if (!spells && (name in VIEWING || name in EDITING)) return run(name, event, widget);
  let why = `“${key === " " ? "Space" : key}” is no key here. Press ? for the keys.`;
  if (!status.replay && (spells || (isDigit && !showsRow(root)))) why = NO_CARD;
  else if (lettersType(widget)) why = "Space is no key here.";
  store.remark(why);
  if (!isDigit && key !== " ") store.typing.derail(why, at);
  return true;
}

function run(name: string, event: KeyboardEvent, widget: Widget): boolean {
  if (event.repeat && !"[]+=-".includes(name)) return true;
  const command = VIEWING[name] ?? (widget.status.replay ? undefined : EDITING[name]);
  if (!command || command(widget, event.timeStamp) === false) {
    widget.store.remark(`“${name.toUpperCase()}” can do nothing just now.`);
  }
  if ("sur".includes(name) && (event.target as Element).matches(".lw-typeahead")) {
    widget.root.focus({ preventScroll: true });
  }
  return true;
}

function navigate(event: KeyboardEvent, widget: Widget): boolean {
  const { store, status, root } = widget;
  const { key } = event;
  const [target, naming] = [event.target as HTMLElement, !!store.typing.text];
  if (target.matches(".lw-typeahead") || (naming && target === root)) {
    if (key === "ArrowDown" || key === "ArrowUp") {
      store.typing.point(key === "ArrowDown" ? 1 : -1, offered(widget));
      return true;
    }
    if (key === "Backspace") focusTypeahead(widget);
  } else if (target === root && key in ARROWS && !status.replay) {
    return move(widget, ARROWS[key], event.shiftKey);
  }
  const item = root.querySelector("[data-part=card] .lw-item");
  if (!item || !/^Page(Up|Down)$/.test(key) || item.scrollHeight <= item.clientHeight) return false;
  item.scrollBy(0, (key === "PageUp" ? -0.9 : 0.9) * item.clientHeight);
  return true;
}

/** Batch hides the card, and no key may answer a row that isn't on screen. */
const showsRow = (root: HTMLElement): boolean =>
  !!root.querySelector("[data-part=card]") || root.dataset.widget === "map";

/** A lone map has no box, and borrows that of a card on the same session. */
function focusTypeahead({ root, store }: Widget): boolean {
  const others = root.dataset.widget === "map" ? [...store.viewers].map((one) => one.root) : [];
  const box = [root, ...others]
    .map((one) => one?.querySelector<HTMLInputElement>(".lw-typeahead"))
    .find(Boolean);
  box?.focus({ preventScroll: root.contains(box) });
  box?.setSelectionRange(box.value.length, box.value.length);
  return !!box;
}

function accept(widget: Widget, at: number): true {
  const { store, status, root, setUi } = widget;
  if (inGame(status) && status.selected) store.simulate(status.selected.row);
  else if (showsRow(root)) store.typing.enter(at, offered(widget), offersTruth(widget));
  else store.remark(NO_CARD);
  if (store.typing.text) focusTypeahead(widget);
  else {
    setUi({ typing: false, picker: null });
    root.focus({ preventScroll: true });
  }
  return true;
}

function move({ store, status, layout }: Widget, direction: Point, small: boolean): boolean {
  const stride = small ? 0 : STRIDE / store.camera.k;
  if (status.blind) store.remark("No other row can be chosen during a blind check.");
  else store.select(rowTowards(layout.positions, store.card?.row ?? 0, direction, stride));
  return true;
}

/** Each press undoes one level of engagement, and the last hands the keys back to the notebook. */
function leave({ store, status, shared, root, ui, setUi }: Widget, target: HTMLElement): boolean {
  if (ui.menu || shared.lasso) {
    setUi({ menu: false });
    store.set({ lasso: false });
  } else if (store.typing.text || ui.typing || target.matches(".lw-typeahead")) {
    setUi({ typing: false, picker: null });
    store.typing.clear();
  } else if (status.selected || store.selection.length) {
    setUi({ picker: null });
    store.select(null);
  } else if (shared.stage || shared.trial) store.set({ stage: null, trial: null });
  else if (target === root) {
    root.parentElement?.closest<HTMLElement>(".jp-Cell")?.focus({ preventScroll: true });
    root.blur();
    return true;
  }
  root.focus({ preventScroll: true });
  return true;
}

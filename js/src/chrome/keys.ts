/** The keyboard. The widget takes keys only while it has focus, and leaves the host its chords. */

import { choose, focusTypeahead } from "../card/ClassPicker";
import { classKeys, hasMany } from "../card/classKeys";
import { type Point, rowTowards } from "../map/geometry";
import { inPast, leadOf, type Scene, shows } from "../state/scene";
import type { Session } from "../state/session";
import { canPlay, stepForward } from "./playback";

export const KEY_HELP = [
  ["0 – 9", "answer with that class"],
  ["↵", "give the offered class: a toy's truth, or the likeliest of many"],
  ["/", "type a class, old or new"],
  ["S  U  R", "skip, undo, redo"],
  ["← ↑ → ↓", "move to another point; Shift for small steps"],
  ["Esc", "back to the query; again to leave the widget"],
  ["P  N", "play or pause; next step"],
  ["[  ]", "back and forward in time"],
  ["+  −  F", "zoom in, out, to fit"],
  ["Shift + drag", "lasso a region"],
  ["Alt + letter", "any letter's command, when there are over ten classes"],
];

const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
const STRIDE = 65535 / 30;

type Command = (session: Session, scene: Scene) => unknown;

const VIEWING: Record<string, Command> = {
  p: (session, scene) => canPlay(scene) && session.set({ playing: !session.ui.playing }),
  n: (session, scene) => canPlay(scene) && stepForward(session),
  "[": (session, scene) =>
    shows(scene, "timeline") && session.steer("seek", { step: scene.step - 1 }),
  "]": (session, scene) => session.steer("seek", { step: scene.step + 1 }),
  "+": (session) => session.camera.zoomBy(1.6),
  "=": (session) => session.camera.zoomBy(1.6),
  "-": (session) => session.camera.zoomBy(1 / 1.6),
  f: (session) => session.camera.reset(),
  "?": (session) => session.set({ help: !session.ui.help }),
};

const EDITING: Record<string, Command> = {
  s: (session, scene) => !session.ui.region && !inPast(scene) && session.skip(),
  u: (session, scene) => scene.canUndo && session.commit("undo"),
  r: (session, scene) => scene.canRedo && session.commit("redo"),
  "/": (session) => session.set({ typing: true }),
};

/** Saving, running the cell and the like stay the notebook's. Its undo would rewrite cells. */
function belongsToHost(event: KeyboardEvent): boolean {
  if (event.key === "Enter") return event.shiftKey || event.ctrlKey || event.metaKey;
  const chord = (event.ctrlKey && !event.altKey) || event.metaKey;
  return chord && !"acvxyz".includes(event.key.toLowerCase());
}

export function listenForKeys(root: HTMLElement, session: Session): () => void {
  // Some hosts see keys before the widget does. They skip those under this attribute.
  function claim(event: KeyboardEvent) {
    if (!event.composedPath().includes(root)) return;
    root.toggleAttribute("data-lm-suppress-shortcuts", !belongsToHost(event));
  }
  function onKeyDown(event: KeyboardEvent) {
    if (belongsToHost(event)) return;
    event.stopPropagation();
    if (session.scene && handle(event, root, session, session.scene)) event.preventDefault();
  }
  window.addEventListener("keydown", claim, true);
  root.addEventListener("keydown", onKeyDown);
  return () => window.removeEventListener("keydown", claim, true);
}

function handle(event: KeyboardEvent, root: HTMLElement, session: Session, scene: Scene): boolean {
  const target = event.target as HTMLElement;
  const writing = target.matches("textarea, select, input:not([type=range], [type=checkbox])");
  const { classes } = leadOf(scene);
  const altLetter = event.altKey && !event.ctrlKey && /^Key[SURPNF]$/.test(event.code);
  // On a Mac, Alt changes the character; the key's place stays.
  const key = altLetter ? event.code[3].toLowerCase() : event.key;

  if (key === "Escape") return leave(root, target, session);
  if (writing && !(altLetter && target.matches(".lw-typeahead"))) return false;
  if ((event.ctrlKey && !event.altKey) || event.metaKey) {
    if (!/^[zy]$/i.test(key) || scene.replay) return false;
    EDITING[key === "z" && !event.shiftKey ? "u" : "r"](session, scene);
    return true;
  }
  const number = classKeys(classes).indexOf(key);
  if (!scene.replay && hasMany(classes) && !altLetter && number < 0 && /^[\p{L}\d]$/u.test(key)) {
    focusTypeahead(root); // the letter then lands in the box
    return false;
  }
  if (key === "/") focusTypeahead(root);
  const command = VIEWING[key.toLowerCase()] ?? (scene.replay ? null : EDITING[key.toLowerCase()]);
  if (command) {
    if (!event.repeat || "[]+=-n".includes(key)) command(session, scene);
    return true;
  }
  if (scene.replay) return false;

  if (number >= 0 && scene.mode !== "game") {
    if (!event.repeat) choose(session, number);
    return true;
  }
  if (target !== root) return false;
  if (key in ARROWS) return move(session, scene, ARROWS[key], event.shiftKey);
  if (key === "Enter" && !event.repeat) accept(session, scene);
  return key === "Enter";
}

function accept(session: Session, scene: Scene): void {
  const { card, ui } = session;
  if (scene.mode === "game") {
    if (ui.selected !== null) session.commit("simulate", { row: ui.selected });
  } else if (card && !ui.region) {
    if (card.bare && card.truth !== null && shows(scene, "truth")) session.answer(card.truth);
    else if (hasMany(leadOf(scene).classes) && card.likely.length) session.answer(card.likely[0]);
  }
}

function move(session: Session, scene: Scene, direction: Point, small: boolean): boolean {
  if (scene.blind) return false;
  const from = session.ui.selected ?? scene.card?.row ?? 0;
  const stride = small ? 0 : STRIDE / session.camera.k;
  session.select(rowTowards(scene.positions, from, direction, stride));
  return true;
}

/** Each press undoes one level of engagement, and the last hands the keys back to the notebook. */
function leave(root: HTMLElement, target: HTMLElement, session: Session): boolean {
  const { ui } = session;
  if (ui.help || ui.lasso) session.set({ help: false, lasso: false });
  else if (ui.selected !== null || ui.picker !== null || ui.region || ui.typing) session.deselect();
  else if (target === root) {
    root.parentElement?.closest<HTMLElement>(".jp-Cell")?.focus({ preventScroll: true });
    root.blur();
    return true;
  }
  root.focus({ preventScroll: true });
  return true;
}

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isSecondClick } from "../controls";
import type { ClassInfo } from "../link/protocol";
import { useWidget, type Widget } from "../state/hooks";
import { leadOf } from "../state/status";
import { choicesFor, classKeys, hasMany } from "./classKeys";
import { Swatch } from "./pieces";

const POPOVER_CLASSES = 6;
const ROWS = 10;
const DEFINED_CLASSES = 6;

/** Whether letters spell a class's name. Commands then need Alt, whatever the number of classes. */
export const lettersType = ({ status, ui }: Widget): boolean =>
  !status.replay && (ui.view === "label" || status.open_classes);

/** The class that Enter gives: a toy's truth, or else the likeliest. */
export function offered({ store, shows }: Widget): number | undefined {
  const { card } = store;
  if (!card || store.selection.length) return undefined;
  return card.bare && card.truth !== null && shows("truth") ? card.truth : card.likely[0];
}

/** A button a class, which typing narrows. */
export function ClassPicker({ shape }: { shape: "grid" | "line" | "popover" }) {
  const widget = useWidget();
  const { store, status, ui, setUi, root } = widget;
  const { classes } = leadOf(status);
  const [typed, setTyped] = useState("");
  const [cursor, setCursor] = useState(0);
  const [pointed, setPointed] = useState<number | null>(null);
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const card = store.selection.length ? null : store.card;
  const keys = new Map([...classKeys(classes)].map(([key, id]) => [id, key]));
  const searching = shape !== "popover" && (lettersType(widget) || hasMany(classes) || ui.typing);

  let choices = choicesFor(classes, card?.likely ?? [], typed);
  if (hasMany(classes) && shape === "popover") choices = choices.slice(0, POPOVER_CLASSES);
  // Enter must not pick a class that neither the person nor the model has pointed to.
  const wanted = offered(widget);
  const start = typed.trim() ? 0 : choices.findIndex((one) => (one as ClassInfo).id === wanted);
  const active = Math.min(start + cursor, choices.length - 1);
  // A few classes each show their definition. More share one place, for the class pointed at.
  const defined = shape === "grid" && classes.some((info) => info.definition);
  const inline = defined && classes.length <= DEFINED_CLASSES;
  const explained = classes.find(
    ({ id }) => id === (pointed ?? (choices[active] as ClassInfo)?.id),
  );

  useLayoutEffect(() => {
    if (ui.typing) input.current?.focus();
  }, [ui.typing]);
  useLayoutEffect(() => setCursor(0), [card?.row, typed]);
  useLayoutEffect(() => {
    const [box, option] = [list.current, list.current?.children[Math.max(active, 0)]];
    if (box && option instanceof HTMLElement) {
      box.scrollTop = option.offsetTop - (box.clientHeight - option.offsetHeight) / 2;
    }
  }, [active, card?.row]);

  function pick(choice: ClassInfo | string) {
    store.answer(typeof choice === "string" ? choice : choice.id);
    setTyped("");
    setUi({ typing: false, picker: null });
    root.focus({ preventScroll: true });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") setCursor(Math.min(cursor + 1, choices.length - 1 - start));
    else if (event.key === "ArrowUp") setCursor(Math.max(cursor - 1, -Math.max(start, 0)));
    else if (event.key === "Escape") setTyped("");
    else if (event.key !== "Enter" || event.shiftKey) return;
    else if (active >= 0 && !event.repeat) pick(choices[active]);
    event.preventDefault();
  }

  return (
    <div class="lw-picker" data-shape={shape} data-many={hasMany(classes)}>
      {searching && (
        <input
          ref={input}
          class="lw-typeahead"
          type="text"
          aria-label="Class name"
          placeholder={placeholder(shape, classes.length)}
          autocomplete="off"
          spellcheck={false}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      )}
      <div
        ref={list}
        class="lw-choices"
        style={{ "--lw-choice-width": inline ? "48%" : choiceWidth(classes) }}
      >
        {choices.map((choice, place) => {
          const info = typeof choice === "string" ? null : choice;
          const key = info && keys.get(info.id);
          return (
            <button
              type="button"
              key={info?.id ?? "new"}
              class="lw-choice"
              title={info?.definition ? `${info.name}: ${info.definition}` : info?.name}
              onPointerEnter={() => setPointed(info?.id ?? null)}
              onPointerLeave={() => setPointed(null)}
              data-active={place === active}
              aria-pressed={!!info && info.id === card?.answer}
              onClick={(event) => isSecondClick(event) || pick(choice)}
            >
              {info && <Swatch id={info.id} />}
              <span class="lw-name">{info ? info.name : `New class “${choice}”`}</span>
              {key && key !== info.name && <kbd>{key}</kbd>}
              <kbd class="lw-enter">↵</kbd>
              {inline && info?.definition && <span class="lw-definition">{info.definition}</span>}
            </button>
          );
        })}
      </div>
      {defined && !inline && (
        <p class="lw-definition">
          {explained?.definition && `${explained.name}: ${explained.definition}`}
        </p>
      )}
    </div>
  );
}

/** Wide enough for the longest name, unless the classes would then need scrolling. */
function choiceWidth(classes: ClassInfo[]): string {
  const longest = Math.max(0, ...classes.map(({ name }) => name.length));
  const columns = Math.min(Math.ceil(classes.length / ROWS), 3) || 1;
  return `min(${0.55 * longest + (hasMany(classes) ? 3.5 : 6.5)}em, ${Math.floor(96 / Math.max(columns, 2))}%)`;
}

function placeholder(shape: string, classes: number): string {
  if (shape === "line") return classes ? "Type a class" : "Name a class, then Enter";
  return classes ? "Type a class, old or new, then Enter" : "Name the first class, then Enter";
}

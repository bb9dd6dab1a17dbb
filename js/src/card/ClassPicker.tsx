import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isSecondClick } from "../controls";
import type { ClassInfo } from "../link/protocol";
import { useWidget, type Widget } from "../state/hooks";
import { allKeys, classKeys, hasMany } from "../typing/classKeys";
import { choiceOf } from "../typing/machine";
import { Swatch } from "./pieces";

const POPOVER_CLASSES = 6;
const ROWS = 10;
const DEFINED_CLASSES = 6;

/** Whether letters spell a class's name. Commands then need Alt, whatever the number of classes. */
export const lettersType = ({ status, ui }: Widget): boolean =>
  !status.replay && (ui.view === "label" || status.open_classes);

export const offersTruth = ({ store: { card }, shows }: Widget): boolean =>
  !!card?.bare && card.truth !== null && shows("truth");

/** The class that Enter gives: a toy's truth, or else the likeliest. */
export function offered(widget: Widget): number | undefined {
  const { card, selection } = widget.store;
  if (!card || selection.length) return undefined;
  return (offersTruth(widget) ? card.truth : card.likely[0]) ?? undefined;
}

/** A button a class, which typing narrows. What a key does is decided in typing/machine.ts. */
export function ClassPicker({ shape }: { shape: "grid" | "line" | "popover" }) {
  const widget = useWidget();
  const { store, ui, setUi, root } = widget;
  const { classes, typing } = store;
  const [pointed, setPointed] = useState<number | null>(null);
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const card = store.selection.length ? null : store.card;
  const instant = classKeys(classes);
  const keys = new Map([...allKeys(classes)].map(([key, id]) => [id, key]));
  const searching =
    shape !== "popover" && (lettersType(widget) || hasMany(classes) || ui.typing || !!typing.text);

  let { choices } = typing;
  if (hasMany(classes) && shape === "popover") choices = choices.slice(0, POPOVER_CLASSES);
  const marked = typing.marked(offered(widget));
  const active = choices.findIndex((choice) => choiceOf(choice) === marked);
  // A few classes each show their definition. More share one place, for the class pointed at.
  const defined = shape === "grid" && classes.some((info) => info.definition);
  const inline = defined && classes.length <= DEFINED_CLASSES;
  const explained = classes.find(
    ({ id }) => id === (pointed ?? (choices[active] as ClassInfo)?.id),
  );

  useLayoutEffect(() => {
    if (ui.typing) input.current?.focus();
  }, [ui.typing]);
  useLayoutEffect(() => {
    const [box, option] = [list.current, list.current?.children[Math.max(active, 0)]];
    if (box && option instanceof HTMLElement) {
      box.scrollTop = option.offsetTop - (box.clientHeight - option.offsetHeight) / 2;
    }
  }, [active, card?.row]);

  function pick(choice: ClassInfo | string, event: MouseEvent) {
    if (isSecondClick(event)) return;
    typing.choose(choiceOf(choice), event.timeStamp);
    setUi({ typing: false, picker: null });
    root.focus({ preventScroll: true });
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
          value={typing.text}
          onInput={(event) => typing.edit(event.currentTarget.value, event.timeStamp)}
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
              data-new={!info}
              data-active={place === active}
              aria-pressed={!!info && info.id === card?.answer}
              onClick={(event) => pick(choice, event)}
            >
              {info && <Swatch id={info.id} />}
              <span class="lw-name">{info ? info.name : `New class “${choice}”`}</span>
              {key && key !== info.name && <kbd>{instant.has(key) ? key : `${key} ↵`}</kbd>}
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

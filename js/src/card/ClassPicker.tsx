import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { packMask } from "../link/wire";
import { useView } from "../state/hooks";
import { leadOf } from "../state/scene";
import type { Session } from "../state/session";
import { classKeys, hasMany, matching } from "./classKeys";
import { Swatch } from "./parts";

const DOUBLE_CLICK_MILLISECONDS = 600;
const COMPACT_CLASSES = 6;
let lastClick = 0;

/** Answer the lassoed region if there is one, else the card's row. */
export function choose(session: Session, choice: number | string): Promise<boolean> {
  const { region } = session.ui;
  return session.answer(choice, region ? packMask(region) : undefined);
}

/** The second click of a double click would land on the next row's card. */
export function isSecondClick(event: MouseEvent): boolean {
  const soon = event.timeStamp - lastClick < DOUBLE_CLICK_MILLISECONDS;
  lastClick = event.timeStamp;
  return soon && event.detail > 1;
}

/** A button a class or, with many, a list that typing narrows. `compact` is the map's popover. */
export function ClassPicker({ compact = false }: { compact?: boolean }) {
  const { session, scene, ui } = useView();
  const { classes } = leadOf(scene);
  const [typed, setTyped] = useState("");
  const [cursor, setCursor] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const card = ui.region ? null : session.card;
  const [many, keys] = [hasMany(classes), classKeys(classes)];
  const searching = !compact && (many || ui.typing || classes.length === 0);

  let choices: (number | string)[] = [...classes.keys()];
  if (many || typed) choices = matching(classes, card?.likely ?? [], typed);
  if (many && compact) choices = choices.slice(0, COMPACT_CLASSES);
  const name = typed.trim();
  if (name && !classes.some((info) => info.name === name)) {
    // With few classes the box is mainly for new ones: "spam" must not answer "not spam".
    const begun = classes.some((info) => info.name.toLowerCase().startsWith(name.toLowerCase()));
    choices = many || begun ? [...choices, name] : [name, ...choices];
  }
  // Enter must not pick a class that neither the person nor the model has pointed to.
  const [first, pointed] = typed || (many && card?.likely.length) ? [0, true] : [-1, false];
  const active = cursor > 0 || pointed ? Math.min(first + cursor, choices.length - 1) : -1;

  useLayoutEffect(() => {
    if (ui.typing && !compact) input.current?.focus();
  }, [ui.typing]);
  useLayoutEffect(() => setCursor(0), [card?.row, typed]);
  useLayoutEffect(() => {
    const [box, option] = [list.current, list.current?.children[Math.max(active, 0)]];
    if (box && option instanceof HTMLElement) {
      box.scrollTop =
        option.offsetTop - box.offsetTop - (box.clientHeight - option.offsetHeight) / 2;
    }
  }, [active, card?.row]);

  async function pick(choice: number | string, from: HTMLElement | null) {
    const root = from?.closest<HTMLElement>(".laal-widgets");
    if (!(await choose(session, choice))) return;
    setTyped("");
    root?.focus({ preventScroll: true });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") setCursor(Math.min(cursor + 1, choices.length - 1 - first));
    else if (event.key === "ArrowUp") setCursor(Math.max(cursor - 1, 0));
    else if (event.key === "Escape") setTyped("");
    else if (event.key !== "Enter" || event.shiftKey) return;
    else if (active >= 0 && !event.repeat) pick(choices[active], input.current);
    event.preventDefault();
  }

  return (
    <div class="lw-picker" data-list={many}>
      {searching && (
        <input
          ref={input}
          class="lw-typeahead"
          type="text"
          aria-label="Class name"
          placeholder={
            classes.length ? "Type a class, then Enter" : "Name the first class, then Enter"
          }
          autocomplete="off"
          spellcheck={false}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      )}
      <div ref={list} class="lw-choices">
        {choices.map((choice, place) => (
          <button
            type="button"
            key={typeof choice === "number" ? choice : "new"}
            class="lw-choice"
            data-active={!compact && place === active}
            aria-pressed={choice === card?.answer}
            onClick={(event) => isSecondClick(event) || pick(choice, event.currentTarget)}
          >
            {typeof choice === "string" ? (
              <span class="lw-name">New class “{choice}”</span>
            ) : (
              <>
                <Swatch slot={classes[choice].slot} />
                <span class="lw-name">{classes[choice].name}</span>
                {keys[choice] && keys[choice] !== classes[choice].name && <kbd>{keys[choice]}</kbd>}
              </>
            )}
            {!compact && place === active && <kbd>↵</kbd>}
          </button>
        ))}
        {!searching && (
          <button
            type="button"
            class="lw-choice lw-quiet"
            onClick={() => {
              session.set({ typing: true, picker: null });
              focusTypeahead(list.current);
            }}
          >
            {many ? "other…" : "+ class"}
          </button>
        )}
      </div>
    </div>
  );
}

export function focusTypeahead(inside: Element | null): void {
  inside?.closest(".laal-widgets")?.querySelector<HTMLElement>(".lw-typeahead")?.focus();
}

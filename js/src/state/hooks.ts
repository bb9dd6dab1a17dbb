import { createContext, type RefObject } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { OwnPanel } from "../link/kernel";
import type { Constants, Layout, Lookups, Options, Status } from "../link/protocol";
import { revisionOf } from "./status";
import type { Shared, Store } from "./store";
import type { Theme } from "./theme";

/** What the person is doing in one widget alone. */
export interface Ui {
  view: Options["view"];
  theme: Theme;
  tool: string | null;
  /** The map that the tools work on. */
  subject: number | null;
  /** Where the classes are offered beside a point. */
  picker: { track: number; row: number } | null;
  typing: boolean;
  menu: boolean;
  panels: OwnPanel[];
}

export interface Widget {
  store: Store;
  status: Status;
  layout: Layout;
  constants: Constants;
  shared: Shared;
  options: Options;
  root: HTMLElement;
  ui: Ui;
  setUi(changes: Partial<Ui>): void;
  shows(part: string): boolean;
}

export const WidgetContext = createContext<Widget | null>(null);

export function useWidget(): Widget {
  const widget = useContext(WidgetContext);
  if (!widget) throw new Error("A part needs a widget round it.");
  return widget;
}

interface LookupOptions {
  /** Look again when this changes. By default, whenever a result or the step on show does. */
  key?: string;
  /** Wait this long first, so that the map is painted and quick changes merge. */
  delay?: number;
}

/** The kernel's answer to a question, kept fresh. Null `args` asks nothing. One request at a time. */
export function useLookup<Name extends keyof Lookups>(
  action: Name,
  args: Lookups[Name]["args"] | null,
  { key, delay = 0 }: LookupOptions = {},
): NonNullable<Lookups[Name]["result"]> | undefined {
  const { store, status } = useWidget();
  const [result, setResult] = useState<NonNullable<Lookups[Name]["result"]>>();
  const now = useRef({ action, args, busy: false, again: false, open: true }).current;
  Object.assign(now, { action, args });
  const wanted = JSON.stringify([key ?? revisionOf(status), status.stopped, action, args]);

  useEffect(() => {
    async function look() {
      now.busy = true;
      while (now.again && now.open) {
        if (delay) await new Promise((resume) => setTimeout(resume, delay));
        now.again = false;
        const matters = () => now.open && !now.again;
        const asked = now.open && now.args;
        setResult(asked ? await store.look(now.action, asked, matters) : undefined);
      }
      now.busy = false;
    }
    Object.assign(now, { again: true, open: true });
    if (!now.busy) look();
    return () => {
      now.open = false;
    };
  }, [wanted]);

  return args ? result : undefined;
}

/** What is typed in a box of a tool: undefined until it is edited, and again once set to that. */
export function useDraft(box: string): [string | undefined, (text: string | undefined) => void] {
  const { store } = useWidget();
  const write = (text: string | undefined) => {
    const { [box]: _, ...others } = store.shared.texts;
    store.set({ texts: text === undefined ? others : { ...others, [box]: text } });
  };
  return [store.shared.texts[box], write];
}

/** An element's size in pixels, and that of its type, which full screen enlarges. */
export function useSize(element: RefObject<HTMLElement | null>) {
  const [size, setSize] = useState({ width: 0, height: 0, em: 13 });
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    const measure = () => {
      const em = Number.parseFloat(getComputedStyle(box).fontSize);
      if (box.clientWidth) setSize({ width: box.clientWidth, height: box.clientHeight, em });
    };
    const observer = new ResizeObserver(measure);
    observer.observe(box);
    return () => observer.disconnect();
  }, []);
  return size;
}

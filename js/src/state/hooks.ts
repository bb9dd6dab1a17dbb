import { createContext, type RefObject } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Scene, stepKey } from "./scene";
import type { Overlay, Session, Ui } from "./session";

export interface View {
  session: Session;
  scene: Scene;
  ui: Ui;
}

export const ViewContext = createContext<View | null>(null);

export function useView(): View {
  const view = useContext(ViewContext);
  if (!view) throw new Error("A view needs a scene.");
  return view;
}

interface LookupOptions {
  /** Look again when this changes. By default, whenever the step on show does. */
  key?: string;
  /** Wait this long first, so that the map is painted and quick changes merge. */
  delay?: number;
}

/** The kernel's answer to a question, kept fresh. Null `args` asks nothing. One request at a time. */
export function useLookup<T>(
  action: string,
  args: object | null,
  options: LookupOptions = {},
): T | undefined {
  const { session, scene } = useView();
  const [result, setResult] = useState<T>();
  const state = useRef({ args, busy: false, again: false });
  state.current.args = args;
  const wanted = JSON.stringify([options.key ?? stepKey(scene), args]);

  useEffect(() => {
    const now = state.current;
    async function look() {
      now.busy = true;
      while (now.again) {
        if (options.delay) await new Promise((resume) => setTimeout(resume, options.delay));
        now.again = false;
        const answer = now.args ? await session.ask<T>(action, now.args) : undefined;
        setResult(now.args ? answer : undefined);
      }
      now.busy = false;
    }
    now.again = true;
    if (!now.busy) look();
    return () => {
      now.again = false;
    };
  }, [wanted]);

  return args ? result : undefined;
}

/** Show `overlay` on its map for as long as the calling tool is open. */
export function useOverlay(overlay: Overlay | null, source: unknown): void {
  const { session } = useView();
  useEffect(() => {
    session.set({ overlay });
    return () => session.set({ overlay: null });
  }, [source, overlay?.pane]);
}

export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth((last) => element.current?.clientWidth || last);
    const observer = new ResizeObserver(measure);
    if (element.current) observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return width;
}

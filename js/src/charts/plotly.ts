/** plotly.js comes from the kernel's own package, once a page, and only when a chart is due. */

import type { Session } from "../state/session";

export interface Plotly {
  react(element: HTMLElement, data: object[], layout: object, config: object): Promise<PlotElement>;
  purge(element: HTMLElement): void;
}

export interface PlotElement extends HTMLElement {
  on(event: string, handler: (event: { points: { customdata?: number }[] }) => void): void;
  removeAllListeners(event: string): void;
}

const page = globalThis as {
  laalWidgetsPlotly?: Promise<Plotly>;
  laalWidgetsPlotlyOwner?: Session;
  Plotly?: Plotly;
};

async function fetchPlotly(session: Session): Promise<Plotly> {
  const source = await session.ask<Uint8Array<ArrayBuffer>>("plotly");
  if (!source) throw new Error("The kernel sent no plotly.js.");
  page.laalWidgetsPlotlyOwner = undefined;
  // Shadowing `define` keeps the bundle from registering with a host's RequireJS instead.
  const parts = ["let define, module, exports;\n", source];
  const address = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
  const theirs = page.Plotly;
  await import(address);
  URL.revokeObjectURL(address);
  const ours = page.Plotly as Plotly;
  page.Plotly = theirs ?? ours;
  return ours;
}

export function loadPlotly(session: Session): Promise<Plotly> {
  // A download from a kernel that has died, or to a view that has closed, would never end.
  const owner = page.laalWidgetsPlotlyOwner;
  if (!page.laalWidgetsPlotly || owner?.closed || (owner !== session && owner?.ui.silent)) {
    page.laalWidgetsPlotlyOwner = session;
    page.laalWidgetsPlotly = fetchPlotly(session);
    page.laalWidgetsPlotly.catch(() => {
      page.laalWidgetsPlotly = undefined;
    });
  }
  return page.laalWidgetsPlotly;
}

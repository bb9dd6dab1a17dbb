/** What the kernel sends. The other side is laal_widgets/widgets/frames.py and cards.py. */

export type Theme = "light" | "dark";
export type Phase = "exploration" | "refinement";

export interface Item {
  text: string | null;
  image: string | null;
  html?: string;
  pixelated: boolean;
  fields: [string, string][];
  error: string | null;
}

/** A row as one line of a list. Classes are numbers, in the order of `Pane.classes`. */
export interface Entry {
  row: number;
  summary: string;
  image: string | null;
  pixelated: boolean;
  answer: number | null;
  predicted: number | null;
  suggested?: number | null;
}

export interface Card {
  row: number;
  index: string | null;
  item: Item | null;
  reason: string | null;
  answer: number | null;
  likely: number[];
  truth: number | null;
  bare: boolean;
  neighbours: Entry[];
}

export interface ClassInfo {
  name: string;
  slot: number;
  answered: number;
  predicted: number;
}

export interface Legend {
  caption: string;
  faint: string;
  low: string;
  high: string;
  classes: boolean;
}

export interface Patch {
  rows: Uint32Array;
  shades: Uint16Array;
  /** How many edges from the new answer each changed row lies, out of `t`. */
  spread?: { hops: Uint8Array; t: number };
}

export type Settings =
  | { kind: "laal"; k: number; t: number; sigma2: number | "median" }
  | { kind: "ams"; objective: "published" | "loo" }
  | { kind: "other" };

export interface Pane {
  title: string;
  role: "" | "player" | "branch";
  strategy: string | null;
  settings: Settings;
  phase: Phase | null;
  query: number | null;
  answers: number;
  reached: number;
  accuracy: number | null;
  ringRows: Uint32Array;
  ringSlots: Uint8Array;
  classes: ClassInfo[];
  legend: Legend;
  shades?: Uint16Array;
  patch?: Patch;
}

export interface Constants {
  palette: Record<Theme, Uint8Array>;
  levels: number;
  quantitySlot: number;
  faintShade: number;
  seriesColours: string[];
  strategies: [string, string][];
}

export interface Audit {
  pending: number;
  checked: number;
  correct: number;
  skipped: number;
  accuracy: number | null;
  low: number;
  high: number;
  stepsSince: number;
}

export interface PlaygroundSetup {
  preset: string;
  presets: [string, string][];
  lesson: string;
  n: number;
  noise: number;
  oracleNoise: number;
  seed: number;
}

export interface Frame {
  serial: number;
  /** The serial of the frame that this one's patches apply to; null if it is whole. */
  base: number | null;
  stamp: string;
  n: number;
  mode: "shared" | "race" | "game";
  lead: number;
  panes: Pane[];
  layer: string;
  layers: [string, string][];
  layout: { kind: string; progress: [string, number | null] | null; failure: string | null };
  hasTruth: boolean;
  hasTable: boolean;
  hidden: string[];
  audit: Audit | null;
  blind: boolean;
  card: Card | null;
  stopped: string | null;
  step: number;
  /** A letter for each step: e(xploration), r(efinement), or - for an edit. */
  phases: string;
  recentFlips: number[];
  /** Whether an answer given in the past starts a branch, rather than being refused. */
  pastBranches: boolean;
  canUndo: boolean;
  canRedo: boolean;
  store: string | null;
  fileStem: string;
  notice: string | null;
  positions?: Uint16Array;
  constants?: Constants;
  playground?: PlaygroundSetup;
  replay?: boolean;
}

export interface Edges {
  count: number;
  ends: Uint32Array;
  strengths: Uint8Array;
}

export interface Figure {
  data: Record<string, unknown>[];
  layout: Record<string, unknown> & { xaxis: object; yaxis: object; shapes?: object[] };
}

export interface Chart {
  name: string;
  title: string;
  figure: Figure;
  note: string;
}

export interface Request {
  id: string;
  action: string;
  args: object;
  /** If set, the kernel acts only while it still shows the frame with this stamp. */
  stamp?: string;
}

export interface Message {
  id?: string;
  received?: string;
  stale?: boolean;
  outdated?: boolean;
  result?: unknown;
  error?: string;
  frame?: Frame;
}

/** The way to a kernel, or to a recording that stands in for one. */
export interface Link {
  send(request: Request): void;
  listen(receive: (message: Message) => void): () => void;
}

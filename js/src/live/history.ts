/** Moves that a run's own undo passes over, as in laal_widgets/session/history.py. */

import type { Run } from "./run";

export interface Deed {
  name: string;
  undo(): void;
  redo(): void;
  /** Deeds in a row with one control, as when a slider is dragged, are undone together. */
  control?: string;
}

/** `after` has how many acts each run had then. */
type Done = Deed & { after: [Run, number][] };

export class History {
  /** Whether the last deed was joined to the one before it. */
  joined = false;
  private readonly done: Done[] = [];
  private undone: Done[] = [];

  add(deed: Deed, runs: Run[]): void {
    this.joined = !!deed.control && this.canUndo && this.done.at(-1)?.control === deed.control;
    const { undo } = (this.joined && this.done.pop()) || deed;
    this.done.push({ ...deed, undo, after: runs.map((run) => [run, run.size]) });
    this.undone = [];
  }

  get canUndo(): boolean {
    return !!this.done.at(-1)?.after.every(([run, size]) => run.size <= size);
  }

  get canRedo(): boolean {
    return !!this.undone.at(-1)?.after.every(([run, size]) => run.size === size);
  }

  undo(): string {
    const [deed] = this.done.slice(-1);
    deed.undo();
    this.undone.push(...this.done.splice(-1));
    return `Undone: ${deed.name}.`;
  }

  redo(): string {
    const [deed] = this.undone.slice(-1);
    deed.redo();
    this.done.push(...this.undone.splice(-1));
    return `Redone: ${deed.name}.`;
  }
}

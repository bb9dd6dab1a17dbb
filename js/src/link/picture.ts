/**
 * Keeps the picture that is saved with a notebook current after a reload.
 *
 * The kernel updates that output by its display id, which JupyterLab forgets when the page is
 * reloaded. The updates still reach the page, so they are applied to the notebook from here.
 */

interface Output {
  data: Record<string, unknown>;
  metadata: Record<string, unknown>;
}

interface Outputs {
  length: number;
  get(place: number): Output;
  set(place: number, output: object): void;
}

type Slot = (kernel: unknown, message: { header: { msg_type: string }; content: Output }) => void;

/** The parts of JupyterLab's widget manager that are used. Other hosts lack them. */
export interface NotebookManager {
  kernel?: { iopubMessage?: { connect(slot: Slot): void; disconnect(slot: Slot): void } } | null;
  context?: { model?: { cells?: Iterable<{ outputs?: Outputs }> } };
}

/** As laal_widgets/widgets/outputs.py sets it. */
const ID = "laal_picture";

/** Returns the way to stop. */
export function keepPicturesCurrent(manager: NotebookManager | undefined): () => void {
  const signal = manager?.kernel?.iopubMessage;
  const apply: Slot = (_, { header, content: { data, metadata } }) => {
    if (header.msg_type !== "update_display_data" || !metadata[ID]) return;
    for (const { outputs } of manager?.context?.model?.cells ?? []) {
      for (let place = 0; outputs && place < outputs.length; place++) {
        const saved = outputs.get(place);
        if (saved.metadata[ID] === metadata[ID] && saved.data["text/html"] !== data["text/html"]) {
          outputs.set(place, { output_type: "display_data", data, metadata });
        }
      }
    }
  };
  signal?.connect(apply);
  return () => signal?.disconnect(apply);
}

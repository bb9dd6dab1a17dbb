import { useState } from "preact/hooks";
import { useDraft, useWidget } from "../state/hooks";
import { save } from "./save";

/** Another file's rows: label them by the answers so far, or make them part of the job. */
export function NewRows() {
  const { store, status } = useWidget();
  const [path = "", setPath] = useDraft("new rows");
  const [busy, setBusy] = useState(false);

  async function act(work: () => Promise<string | undefined>) {
    setBusy(true);
    store.set({ error: null, note: null });
    store.set({ note: (await work()) ?? null });
    setBusy(false);
  }

  async function label() {
    const file = await store.look("label_new", { path });
    if (file) save(file.contents, file.name);
    return file?.note;
  }

  const disabled = busy || !path.trim();
  return (
    <div>
      <h4>New rows</h4>
      <form
        class="lw-line lw-path"
        onSubmit={(event) => {
          event.preventDefault();
          if (!disabled) act(label);
        }}
      >
        <input
          type="text"
          aria-label="Path of a file of new rows"
          placeholder="next-month.csv"
          value={path}
          onInput={(event) => setPath(event.currentTarget.value)}
        />
        <button type="submit" class="lw-button" disabled={disabled}>
          Label
        </button>
        {status.store && status.reading && (
          <button
            type="button"
            class="lw-button"
            disabled={disabled}
            onClick={() => act(() => store.look("add_new", { path }))}
          >
            Add to the job
          </button>
        )}
      </form>
    </div>
  );
}

import { useState } from "preact/hooks";
import { useDraft, useWidget } from "../state/hooks";
import { save } from "./save";

const reveal = (box: HTMLElement | null) => box?.scrollIntoView({ block: "nearest" });

/** Another file's rows: label them by the answers so far, or make them part of the job. */
export function NewRows() {
  const { store, status } = useWidget();
  const [path = "", setPath] = useDraft("new rows");
  const [busy, setBusy] = useState(false);

  const [question, setQuestion] = useState<{ path: string; text: string } | null>(null);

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

  async function ask() {
    const text = await store.look("preview_new", { path });
    if (text) setQuestion({ path, text });
    return undefined;
  }

  function add() {
    setQuestion(null);
    return store.look("add_new", { path });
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
          <button type="button" class="lw-button" disabled={disabled} onClick={() => act(ask)}>
            Add to the job
          </button>
        )}
      </form>
      {question?.path === path && (
        <div class="lw-confirm" ref={reveal}>
          <p role="status">{question.text}</p>
          <button type="button" class="lw-button lw-primary" onClick={() => act(add)}>
            Add them
          </button>{" "}
          <button type="button" class="lw-button" onClick={() => setQuestion(null)}>
            Cancel
          </button>
        </div>
      )}
      {status.added.map((name) => (
        <p key={name} class="lw-line lw-hint">
          <span class="lw-name">Added: {name}</span>
          <button
            type="button"
            class="lw-link"
            aria-label={`Remove ${name} from the job`}
            onClick={() => store.edit("remove_added", { name })}
          >
            remove
          </button>
        </p>
      ))}
    </div>
  );
}

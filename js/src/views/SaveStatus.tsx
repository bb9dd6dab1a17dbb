import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "../controls";
import { useWidget } from "../state/hooks";
import { inPast } from "../state/status";

/** Says "saved" only when the kernel has confirmed that the last change is on disk. */
export function SaveStatus() {
  const { store, status, shared } = useWidget();
  const [path, setPath] = useState<string | null>(null);
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => box.current?.focus({ preventScroll: true }), [path === null]);

  if (path !== null) {
    const save = async (event: Event) => {
      event.preventDefault();
      if (await store.edit("save", { path })) setPath(null);
    };
    return (
      <form class="lw-save" onSubmit={save}>
        <input
          ref={box}
          type="text"
          aria-label="File to save to"
          value={path}
          onInput={(event) => setPath(event.currentTarget.value)}
        />
        <button type="submit" class="lw-button lw-primary">
          Save
        </button>
        <IconButton icon="close" label="Don't save" onClick={() => setPath(null)} />
      </form>
    );
  }

  let [state, text] = status.store ? ["saved", "saved ✓"] : ["memory", "in memory only"];
  const cutOff = shared.silent || shared.gone;
  if (cutOff) [state, text] = ["failed", "disconnected"];
  else if (status.store && shared.unsaved) [state, text] = ["failed", "last action not stored"];
  else if (status.store && store.saving) [state, text] = ["saving", "saving…"];
  const offer = !cutOff && !inPast(status) && (!status.store || shared.unsaved);
  return (
    <span class="lw-save" data-state={state} title={status.store ?? undefined}>
      {text}
      {offer && (
        <button type="button" class="lw-link" onClick={() => setPath(`${status.file_stem}.laal`)}>
          {status.store ? "Save as…" : "Save…"}
        </button>
      )}
    </span>
  );
}

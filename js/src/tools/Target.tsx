import { useState } from "preact/hooks";
import { Select } from "../controls";
import { useWidget } from "../state/hooks";
import { exactly } from "../target/wording";

const USUAL = 0.95;
const CONFIDENCES = [0.9, 0.95, 0.99];

export function Target() {
  const { store, status, setUi, root } = useWidget();
  const { target, seek } = status;
  const [typed, setTyped] = useState(String(+(100 * (target?.target ?? USUAL)).toFixed(6)));
  const [confidence, setConfidence] = useState(target?.confidence ?? USUAL);

  async function set(share: number | null) {
    if (await store.edit("set_target", { target: share, confidence })) setUi({ tool: null });
    root.focus({ preventScroll: true });
  }

  return (
    <form
      class="lw-sections"
      onSubmit={(event) => {
        event.preventDefault();
        set(+(+typed / 100).toFixed(10));
      }}
    >
      <div>
        <h4>
          {seek
            ? `How much of “${seek.name}” must be found?`
            : "How many of the labels must be right?"}
        </h4>
        <p class="lw-line">
          <input
            class="lw-share"
            type="number"
            aria-label="Target, in per cent"
            required
            min={1}
            max={100}
            step="any"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          % of {seek ? "its" : "all"} rows, with
          <Select
            label="Confidence"
            value={String(confidence)}
            options={[...new Set([...CONFIDENCES, confidence])].map((one) => [
              String(one),
              `${exactly(one)} confidence`,
            ])}
            onChoose={(to) => setConfidence(+to)}
          />
        </p>
        <p class="lw-line">
          <button type="submit" class="lw-button lw-primary">
            {target ? "Change the target" : "Set the target"}
          </button>
          {target && (
            <button type="button" class="lw-button" onClick={() => set(null)}>
              Drop it
            </button>
          )}
        </p>
        <p class="lw-hint">
          The learner then plans the work. {seek ? "When finds dry up, it draws" : "It mixes in"}{" "}
          random rows for you to answer with its guess hidden, and stops asking once they prove the
          target. The proof takes your answers as right.
        </p>
      </div>
    </form>
  );
}

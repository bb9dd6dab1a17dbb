import { useState } from "preact/hooks";
import { Select } from "../chrome/controls";
import { count } from "../state/format";
import { useView } from "../state/hooks";

export function Branch() {
  const { session, scene } = useView();
  const [name, setName] = useState("");
  return (
    <>
      <div class="lw-bar">
        <Select
          label="The branch's strategy"
          value={name}
          options={[["", "the same strategy"], ...scene.constants.strategies]}
          onChoose={setName}
        />
        <button
          type="button"
          class="lw-button lw-primary"
          onClick={() => session.ask("branch", { name: name || null })}
        >
          Branch from step {count(scene.step)}
        </button>
      </div>
      <p class="lw-hint">
        Drag the timeline to any step, and branch. The branch appears beside the run, which is shown
        at the same step and never altered. Then give another answer, or change its parameters.
      </p>
    </>
  );
}

import { useState } from "preact/hooks";
import { Swatch } from "../card/parts";
import { count } from "../state/format";
import { useView } from "../state/hooks";
import { leadOf } from "../state/scene";

/** Each class's counts, and its name to edit. Renaming a class to another's name merges them. */
export function Classes() {
  const { session, scene } = useView();
  const { classes } = leadOf(scene);
  const largest = Math.max(1, ...classes.map((info) => info.predicted));
  const merges = (name: string) => classes.some((info) => info.name === name);
  return (
    <>
      <div class="lw-bar">
        <NameForm
          label="New class"
          name=""
          verb={() => "Add"}
          onName={(name) => session.commit("add_class", { name })}
        />
        <span class="lw-muted">
          Edit a name to rename. Give it another class's name to merge them.
        </span>
      </div>
      <div class="lw-scroll">
        <table class="lw-table">
          <thead>
            <tr>
              <th>class</th>
              <th class="lw-number">answered</th>
              <th class="lw-number">inferred</th>
              <th />
            </tr>
          </thead>
          <tbody>
            {classes.map((info, number) => (
              <tr key={`${info.slot} ${info.name}`}>
                <td>
                  <span class="lw-class">
                    <Swatch slot={info.slot} />
                    <NameForm
                      label={`Name of class ${info.name}`}
                      name={info.name}
                      verb={(name) => (merges(name) ? "Merge" : "Rename")}
                      onName={(name) => session.commit("rename_class", { number, name })}
                    />
                  </span>
                </td>
                <td class="lw-number">{count(info.answered)}</td>
                <td class="lw-number">{count(info.predicted - info.answered)}</td>
                <td class="lw-meter">
                  <i style={{ width: `${(100 * info.predicted) / largest}%` }} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

interface NameFormProps {
  label: string;
  name: string;
  verb(name: string): string;
  onName(name: string): Promise<unknown>;
}

function NameForm({ label, name, verb, onName }: NameFormProps) {
  const [typed, setTyped] = useState(name);
  const changed = typed.trim() !== "" && typed.trim() !== name;
  async function submit(event: Event) {
    event.preventDefault();
    if (changed && (await onName(typed.trim()))) setTyped(name);
  }
  return (
    <form class="lw-class" onSubmit={submit}>
      <input
        type="text"
        aria-label={label}
        placeholder={label}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      {changed && (
        <button type="submit" class="lw-button lw-primary">
          {verb(typed.trim())}
        </button>
      )}
    </form>
  );
}

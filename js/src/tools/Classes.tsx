import { Fragment } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Swatch } from "../card/pieces";
import { IconButton } from "../controls";
import { count } from "../state/format";
import { useWidget } from "../state/hooks";
import { leadOf } from "../state/status";

/** Each class's counts, and its name and definition to edit. Renaming a class to another's name merges them. */
export function Classes() {
  const { store, status, shared } = useWidget();
  useEffect(() => () => store.set({ only: null }), []);
  const { classes } = leadOf(status);
  const merges = (name: string) => classes.some((info) => info.name === name);
  return (
    <>
      <div class="lw-bar">
        <NameForm
          label="New class"
          name=""
          verb={() => "Add"}
          onName={(name) => store.edit("add_class", { name })}
        />
        <span class="lw-hint">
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
            {classes.map((info) => (
              <Fragment key={`${info.id} ${info.name}`}>
                <tr>
                  <td>
                    <span class="lw-class">
                      <button
                        type="button"
                        aria-label={`Show only ${info.name}`}
                        aria-pressed={shared.only === info.id}
                        onClick={() =>
                          store.set({ only: shared.only === info.id ? null : info.id })
                        }
                      >
                        <Swatch id={info.id} />
                      </button>
                      <NameForm
                        label={`Name of class ${info.name}`}
                        name={info.name}
                        verb={(name) => (merges(name) ? "Merge" : "Rename")}
                        onName={(name) => store.edit("rename_class", { id: info.id, name })}
                      />
                    </span>
                  </td>
                  <td class="lw-number">{count(info.answered)}</td>
                  <td class="lw-number">{count(info.predicted - info.answered)}</td>
                  <td>
                    {info.answered === 0 && (
                      <IconButton
                        icon="close"
                        label={`Delete class ${info.name}`}
                        onClick={() => store.edit("remove_class", { id: info.id })}
                      />
                    )}
                  </td>
                </tr>
                <tr class="lw-defining">
                  <td colSpan={4}>
                    <NameForm
                      key={info.definition}
                      label={`Definition of ${info.name}`}
                      name={info.definition}
                      optional
                      verb={() => "Save"}
                      onName={(text) => store.edit("describe_class", { id: info.id, text })}
                    />
                  </td>
                </tr>
              </Fragment>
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
  /** Whether it may be emptied. */
  optional?: boolean;
  verb(name: string): string;
  onName(name: string): Promise<unknown>;
}

function NameForm({ label, name, optional, verb, onName }: NameFormProps) {
  const [typed, setTyped] = useState(name);
  const changed = (optional || typed.trim() !== "") && typed.trim() !== name;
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

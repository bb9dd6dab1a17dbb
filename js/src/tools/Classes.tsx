import { Fragment } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Swatch } from "../card/pieces";
import { IconButton } from "../controls";
import type { ClassInfo } from "../link/protocol";
import { count } from "../state/format";
import { useDraft, useWidget } from "../state/hooks";

/** Each class's counts, and its name and definition to edit. Renaming a class to another's name merges them. */
export function Classes() {
  const { store, shared } = useWidget();
  useEffect(() => () => store.set({ only: null }), []);
  const { classes } = store;
  // A class that a colleague merges away stays listed while it has a draft.
  const listed = useRef<ClassInfo[]>([]);
  const isGone = ({ id }: ClassInfo) => !classes.some((info) => info.id === id);
  const kept = listed.current.filter(
    (info) => isGone(info) && `definition ${info.id}` in shared.texts,
  );
  listed.current = [...classes, ...kept];
  const merges = (name: string) => classes.some((info) => info.name === name);
  return (
    <>
      <div class="lw-bar">
        <NameForm
          box="new class"
          label="New class"
          name=""
          verb={() => "Add"}
          onName={(name) => store.edit("add_class", { name }, { id: null, name })}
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
            {listed.current.map((info) => (
              <Fragment key={info.id}>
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
                        box={`name ${info.id}`}
                        label={`Name of class ${info.name}`}
                        name={info.name}
                        verb={(name) => (merges(name) ? "Merge" : "Rename")}
                        onName={(name) =>
                          store.edit("rename_class", { id: info.id, name }, { id: info.id, name })
                        }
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
                      box={`definition ${info.id}`}
                      label={`Definition of ${info.name}`}
                      name={info.definition}
                      optional
                      verb={() => "Save"}
                      onName={(text) => store.edit("describe_class", { id: info.id, text })}
                    />
                    {isGone(info) && (
                      <p class="lw-problem lw-wraps">This class has been merged or removed.</p>
                    )}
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
  box: string;
  label: string;
  name: string;
  /** Whether it may be emptied. */
  optional?: boolean;
  verb(name: string): string;
  onName(name: string): Promise<unknown>;
}

function NameForm({ box, label, name, optional, verb, onName }: NameFormProps) {
  const { store } = useWidget();
  const [draft, setDraft] = useDraft(box);
  const typed = draft ?? name;
  const changed = (optional || typed.trim() !== "") && typed.trim() !== name;
  async function submit(event: Event) {
    event.preventDefault();
    if (!changed) return;
    // A new class is listed at once, and its box is free for the next. The others wait for the kernel.
    const freed = !name && !optional;
    if (freed) setDraft(undefined);
    const done = await onName(typed.trim());
    if (store.shared.texts[box] === (freed ? undefined : typed)) setDraft(done ? undefined : typed);
  }
  return (
    <form class="lw-class" onSubmit={submit}>
      <input
        type="text"
        aria-label={label}
        placeholder={label}
        value={typed}
        onInput={({ currentTarget: { value } }) => setDraft(value === name ? undefined : value)}
      />
      {changed && (
        <button type="submit" class="lw-button lw-primary">
          {verb(typed.trim())}
        </button>
      )}
    </form>
  );
}

import type { ComponentChildren } from "preact";
import { IconButton, Traceback } from "../controls";
import { plural } from "../state/format";
import { useWidget } from "../state/hooks";

/** Errors and notices. They lie over the view, so that nothing moves when one appears. */
export function Banners() {
  const { store, status, shared, options, setUi } = useWidget();
  const { error, note, dismissed } = shared;
  const dismiss = (text: string) => () => store.set({ dismissed: [...dismissed, text] });
  const notices = ["view", "card"].includes(options.part) ? status.notices : [];
  return (
    <div class="lw-banners" data-minor={!["view", "map", "card"].includes(options.part)}>
      {shared.gone && (
        <Banner alert>
          Disconnected: the kernel has restarted or can't be reached, so this widget has stopped.
          {store.saving > 0 && ` It never confirmed ${plural(store.saving, "change")}.`} If it was
          restarted, run this cell again.
        </Banner>
      )}
      {shared.silent && !shared.gone && (
        <Banner alert>
          Disconnected: the kernel isn't answering
          {store.saving > 0 && `, and hasn't confirmed ${plural(store.saving, "change")}`}. It may
          only be busy. If it was restarted, run this cell again.
        </Banner>
      )}
      {status.problem && (
        <Banner alert onClose={() => store.change("resume", {})}>
          Play has stopped. <Traceback failure={status.problem} />
        </Banner>
      )}
      {error && (
        <Banner alert onClose={() => store.set({ error: null })}>
          {error}
        </Banner>
      )}
      {note && <Banner onClose={() => store.set({ note: null })}>{note}</Banner>}
      {notices
        .filter((text) => !dismissed.includes(text))
        .map((text) => (
          <Banner key={text} onClose={dismiss(text)}>
            {text}{" "}
            {status.set_aside > 0 && options.part === "view" && text === notices[0] && (
              <button
                type="button"
                class="lw-link"
                onClick={() => {
                  dismiss(text)();
                  setUi({ tool: "aside" });
                }}
              >
                Attach them here
              </button>
            )}
          </Banner>
        ))}
    </div>
  );
}

function Banner(props: { alert?: boolean; onClose?(): void; children: ComponentChildren }) {
  return (
    <div class="lw-banner" role={props.alert ? "alert" : "status"}>
      <div>{props.children}</div>
      {props.onClose && <IconButton icon="close" label="Dismiss" onClick={props.onClose} />}
    </div>
  );
}

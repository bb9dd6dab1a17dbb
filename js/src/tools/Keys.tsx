import { lettersType } from "../card/ClassPicker";
import { useWidget } from "../state/hooks";

export function Keys() {
  const widget = useWidget();
  const alt = lettersType(widget) ? "Alt + " : "";
  const viewing = [
    [`${alt}P  N`, "play or pause; one step"],
    [`${alt}[  ]`, "back and forward in time"],
    [`${alt}+  −  F`, "zoom in, out, to fit"],
  ];
  const editing = [
    ["0 – 9", "answer with that class"],
    ["↵", "give the marked class: a toy's truth, or the likeliest"],
    [alt ? "a – z" : "/", "type a class, old or new"],
    [`${alt}S  U  R`, "skip, undo, redo"],
    ["← ↑ → ↓", "move to another point; Shift for small steps"],
    ...(widget.status.has_truth ? [[`${alt}W`, "the next wrong point, and why"]] : []),
    ["Page ↑ ↓", "scroll a long row"],
    ["Shift + drag", "lasso a region"],
    ["Esc", "back to the query; again to leave the widget"],
  ];
  return (
    <table class="lw-table">
      <tbody>
        {[...(widget.status.replay ? [] : editing), ...viewing].map(([keys, meaning]) => (
          <tr key={keys}>
            <td>
              <kbd>{keys}</kbd>
            </td>
            <td class="lw-wraps">{meaning}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

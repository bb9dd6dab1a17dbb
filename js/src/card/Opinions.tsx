import type { Opinion } from "../link/protocol";
import { ClassName } from "./pieces";

interface OpinionsProps {
  opinions: Opinion[];
  /** Makes each answer a button. */
  onChoose?(id: number, event: MouseEvent): void;
}

/** Each class that a row was given, with the people who gave it. */
export function Opinions({ opinions, onChoose }: OpinionsProps) {
  const ids = [...new Set(opinions.map(({ answer }) => answer))];
  return (
    <span class="lw-opinions">
      {ids.map((id) => {
        const names = opinions.filter(({ answer }) => answer === id).map((one) => one.annotator);
        const said = (
          <>
            <span class="lw-muted lw-name">{names.join(", ")}:</span> <ClassName id={id} />
          </>
        );
        return onChoose ? (
          <button
            type="button"
            key={id}
            class="lw-button lw-line"
            onClick={(event) => onChoose(id, event)}
          >
            {said}
          </button>
        ) : (
          <span key={id} class="lw-line">
            {said}
          </span>
        );
      })}
    </span>
  );
}

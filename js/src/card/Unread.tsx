import type { Card } from "../link/protocol";
import { ClassName } from "./pieces";

/** The labels that a row has, and that nobody has checked. A blind card carries none. */
export function Unread({ card: { guess, bulk }, brief = false }: { card: Card; brief?: boolean }) {
  if (!guess && bulk === null) return null;
  return (
    <span class="lw-line lw-unread">
      {guess && (
        <>
          Guess{" "}
          {guess.id === null ? <b class="lw-name">{guess.name}</b> : <ClassName id={guess.id} />}
          {!brief && (
            <span class="lw-muted lw-name" title={guess.note}>
              {guess.note}
            </span>
          )}
        </>
      )}
      {bulk !== null && (
        <>
          In bulk <ClassName id={bulk} />
        </>
      )}
    </span>
  );
}

import { RowLink } from "../card/pieces";
import type { Remedy as Found, TrackStatus } from "../link/protocol";
import { count } from "../state/format";
import { useLookup, useWidget } from "../state/hooks";
import { inGame } from "../state/status";

const MOST_NAMED = 3;

const MEANINGS: Record<Found["cause"], string> = {
  unreached: "no label arrives here",
  misled: "a false answer decides it",
  undiscovered: "no answer of its class is within reach",
  border: "another class is within two edges",
  leak: "another class came across the border",
};

/** Why a wrong row is wrong and what would mend it, in one sentence. */
export function Remedy({ track, row }: { track: TrackStatus; row: number }) {
  const { store, status, setUi, shows } = useWidget();
  const found = useLookup("remedy", { track: track.id, row }, { delay: 30 });
  if (found?.row !== row) return null;
  const { cause, answers, mended, spoiled } = found;
  const others = answers.length - MOST_NAMED;
  const rows = answers
    .slice(0, MOST_NAMED)
    .map((one, place) => [place ? ", " : "", <RowLink key={one} row={one} />]);
  const attempt = () => {
    setUi({ subject: null });
    store.change("try_remedy", { track: track.id, row, answers });
  };
  return (
    <p data-part="remedy">
      <b>{cause}</b>: {MEANINGS[cause]}
      {answers.length ? (
        <>
          ; {cause === "misled" ? "correcting" : "asking"} {answers.length > 1 ? "rows" : "row"}{" "}
          {rows}
          {others > 0 && ` and ${count(others)} more`} would mend it
          {mended > 1 && ` and ${count(mended - 1)} more`}
          {spoiled > 0 && `, and spoil ${count(spoiled)}`}.{" "}
          {shows("branch") && !inGame(status) && (
            <button type="button" class="lw-link" onClick={attempt}>
              Try it in a branch
            </button>
          )}
        </>
      ) : (
        ", and none of the answers that were tried mends it."
      )}
    </p>
  );
}

import { useEffect } from "preact/hooks";
import { lettersType } from "../card/ClassPicker";
import { ClassName, RowLink } from "../card/pieces";
import { Chart } from "../charts/Chart";
import { MOST_UNASKED_ROWS } from "../diffusion/Diffusion";
import type { Inspection, TrackStatus } from "../link/protocol";
import { CAUSES, chosenCause, hasCauses } from "../state/causes";
import { count, figure } from "../state/format";
import { useLookup, useWidget, type Widget } from "../state/hooks";
import { Remedy } from "./Remedy";

/** Select the next wrong point, of the chosen cause if there is one, and inspect it. */
export function nextWrong(widget: Widget): boolean {
  const { store, status, ui, setUi, shows } = widget;
  if (!status.has_truth || !shows("truth") || status.blind) return false;
  const track = status.tracks.find(({ id }) => id === ui.subject)?.id ?? status.lead;
  setUi({ tool: "inspect", picker: null });
  const cause = chosenCause(widget);
  const none = cause
    ? `No error is of the kind “${cause}”.`
    : "No point that a label reaches is wrong.";
  store.look("next_wrong", { track, cause }).then((wrong) => {
    if (wrong === 0) store.mention(none);
  });
  return true;
}

export function Inspect({ track }: { track: TrackStatus }) {
  const widget = useWidget();
  const { status, ui, shows } = widget;
  const wanted = status.layer === CAUSES || (ui.view === "debug" && status.n <= MOST_UNASKED_ROWS);
  return (
    <>
      {wanted && shows("charts") && hasCauses(widget, track) && (
        <Chart track={track} name={CAUSES} />
      )}
      <Row track={track} />
    </>
  );
}

function Row({ track }: { track: TrackStatus }) {
  const widget = useWidget();
  const { store, status, shows } = widget;
  const row = status.selected?.row ?? track.query;
  const found = useLookup("inspect", row === null ? null : { track: track.id, row }, { delay: 30 });
  useEffect(() => {
    const rows = (ones: { row: number }[]) => ones.map((one) => one.row);
    const spotlight = found && {
      track: track.id,
      row: found.row,
      neighbours: rows(found.neighbours),
      causes: rows(found.causes),
    };
    store.set({ spotlight: spotlight ?? null });
    return () => store.set({ spotlight: null });
  }, [found]);

  const truthful = status.has_truth && shows("truth");
  const next = truthful && (
    <button type="button" class="lw-button" onClick={() => nextWrong(widget)}>
      Next {chosenCause(widget) ?? "wrong"} <kbd>{lettersType(widget) ? "Alt+W" : "W"}</kbd>
    </button>
  );
  if (!found) {
    return <p class="lw-hint">Click a point, or move to one with the arrow keys. {next}</p>;
  }
  const wrong =
    truthful && found.predicted !== null && found.truth !== null && found.truth !== found.predicted;
  return (
    <>
      <p class="lw-line lw-inspected">
        <b>Row {count(found.row)}</b>
        <ClassName id={found.predicted} track={track} />
        <span class="lw-grow" />
        {next}
      </p>
      {wrong && (
        <p class="lw-line lw-problem">
          wrong: it is <ClassName id={found.truth} track={track} />
        </p>
      )}
      {status.selected && hasCauses(widget, track) && (
        <Remedy key={track.id} track={track} row={found.row} />
      )}
      <p class="lw-hint">
        {found.standing} · |χ̂| = {figure(found.margin)} · evidence {figure(found.evidence)} ·{" "}
        {found.rank ? `rank ${count(found.rank)} of ${count(found.ranked)}` : "not ranked"}
      </p>
      {found.causes.length > 0 && <Causes found={found} track={track} lies={truthful} />}
      <table class="lw-table" aria-label="Neighbours">
        <thead>
          <tr>
            <th>neighbour</th>
            <th>class</th>
            <th class="lw-number">weight</th>
            {found.neighbours[0]?.after != null && <th class="lw-number">adapted</th>}
          </tr>
        </thead>
        <tbody>
          {found.neighbours.map(({ row: other, before, after, predicted }) => (
            <tr key={other}>
              <td>
                <RowLink row={other} />
              </td>
              <td>
                <ClassName id={predicted} track={track} />
              </td>
              <td class="lw-number">{figure(before)}</td>
              {after !== null && (
                <td class="lw-number" data-weakened={after < 0.99 * before}>
                  {figure(after)}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

function Causes({ found, track, lies }: { found: Inspection; track: TrackStatus; lies: boolean }) {
  const exact = found.total_share !== null;
  return (
    <table class="lw-table" aria-label="Contributions">
      <thead>
        <tr>
          <th>{exact ? "answer" : "nearest answer"}</th>
          <th>class</th>
          {exact && (
            <>
              <th class="lw-number">adds to χ̂</th>
              <th />
            </>
          )}
        </tr>
      </thead>
      <tbody>
        {found.causes.map(({ row, answer, lie, share, size }) => (
          <tr key={row}>
            <td>
              <RowLink row={row} />
            </td>
            <td>
              <ClassName id={answer} track={track} />{" "}
              {lies && lie && <span class="lw-problem">untrue</span>}
            </td>
            {exact && (
              <>
                <td class="lw-number">{share}</td>
                <td class="lw-meter">
                  <i style={{ width: `${100 * size}%` }} />
                </td>
              </>
            )}
          </tr>
        ))}
        {found.others > 0 && (
          <tr>
            <td colSpan={2}>{count(found.others)} more</td>
            <td class="lw-number">{found.others_share}</td>
          </tr>
        )}
        {exact && (
          <tr class="lw-total">
            <td colSpan={2}>sum</td>
            <td class="lw-number">{found.total_share}</td>
            <td />
          </tr>
        )}
      </tbody>
    </table>
  );
}

import { ClassName } from "../card/parts";
import { count, figure } from "../state/format";
import { useLookup, useOverlay, useView } from "../state/hooks";
import type { Overlay } from "../state/session";

interface Inspection {
  row: number;
  rank: number | null;
  ranked: number;
  best: number | null;
  score: number;
  evidence: number;
  neighbours: { row: number; before: number; after: number | null; predicted: number }[];
  contributions: {
    largest: { row: number; answer: number; value: number }[];
    others: number;
    othersValue: number;
    total: number;
  } | null;
}

/** The point's edges, with its neighbours and the answers that reach it picked out. */
function spotlight(
  { row, neighbours, contributions }: Inspection,
  pane: number,
  n: number,
): Overlay {
  const emphasis = new Uint8Array(n);
  for (const other of [{ row }, ...neighbours, ...(contributions?.largest ?? [])])
    emphasis[other.row] = 1;
  const edges = {
    count: neighbours.length,
    ends: Uint32Array.from(neighbours.flatMap((other) => [row, other.row])),
    strengths: new Uint8Array(neighbours.length).fill(255),
  };
  return { pane, edges, emphasis };
}

export function Inspect({ pane }: { pane: number }) {
  const { session, scene, ui } = useView();
  const row = ui.selected ?? scene.card?.row;
  const found = useLookup<Inspection>("inspect", row === undefined ? null : { pane, row });
  useOverlay(found ? spotlight(found, pane, scene.n) : null, found);
  if (!found) return <p class="lw-hint">Click a point, or move to one with the arrow keys.</p>;

  const { classes } = scene.panes[pane];
  const { contributions } = found;
  const rowLink = (other: number) => (
    <button type="button" class="lw-link" onClick={() => session.select(other)}>
      {count(other)}
    </button>
  );
  const largest = Math.abs(contributions?.largest[0]?.value ?? 1);
  return (
    <>
      <p class="lw-line lw-inspected">
        <b>Row {count(found.row)}</b>
        <ClassName info={classes[found.best ?? -1]} />
        <span>χ̂ = {figure(found.score)}</span>
        <span>evidence {figure(found.evidence)}</span>
        <span>
          {found.rank
            ? `rank ${count(found.rank)} of ${count(found.ranked)} as a query`
            : "not ranked as a query"}
        </span>
      </p>
      <div class="lw-columns">
        {contributions && (
          <div class="lw-scroll">
            <table class="lw-table" aria-label="Contributions">
              <thead>
                <tr>
                  <th>answer</th>
                  <th>class</th>
                  <th class="lw-number">adds to χ̂</th>
                  <th />
                </tr>
              </thead>
              <tbody>
                {contributions.largest.map(({ row: other, answer, value }) => (
                  <tr key={other}>
                    <td>{rowLink(other)}</td>
                    <td>
                      <ClassName info={classes[answer]} />
                    </td>
                    <td class="lw-number">{figure(value)}</td>
                    <td class="lw-meter">
                      <i style={{ width: `${(100 * Math.abs(value)) / largest}%` }} />
                    </td>
                  </tr>
                ))}
                {contributions.others > 0 && (
                  <tr>
                    <td colSpan={2}>{count(contributions.others)} more</td>
                    <td class="lw-number">{figure(contributions.othersValue)}</td>
                  </tr>
                )}
                <tr class="lw-total">
                  <td colSpan={2}>sum</td>
                  <td class="lw-number">{figure(contributions.total)}</td>
                </tr>
              </tbody>
            </table>
          </div>
        )}
        <div class="lw-scroll">
          <table class="lw-table" aria-label="Neighbours">
            <thead>
              <tr>
                <th>neighbour</th>
                <th>class</th>
                <th class="lw-number">weight</th>
                {contributions && <th class="lw-number">adapted</th>}
              </tr>
            </thead>
            <tbody>
              {found.neighbours.map(({ row: other, before, after, predicted }) => (
                <tr key={other}>
                  <td>{rowLink(other)}</td>
                  <td>
                    <ClassName info={classes[predicted]} />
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
        </div>
      </div>
      <p class="lw-hint">
        The graph lives in the data's own space, not in a PCA or UMAP picture: there, neighbours can
        look far apart.{!contributions && " Contributions are worked out for LAAL only."}
      </p>
    </>
  );
}

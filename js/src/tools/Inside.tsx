/** The charts and the table that a strategy offers. */

import { RowLink } from "../card/pieces";
import { Chart } from "../charts/Chart";
import type { TrackStatus } from "../link/protocol";
import { hasCauses } from "../state/causes";
import { figure } from "../state/format";
import { useLookup, useWidget } from "../state/hooks";
import { Figure, firstFigures } from "../views/Figures";
import { Controls } from "./Parameters";

export function Charts({ track }: { track: TrackStatus }) {
  const widget = useWidget();
  return (
    <>
      {firstFigures(
        widget,
        [track, track],
        [
          ["causes", "accuracy", "flips"],
          [hasCauses(widget, track) ? "accuracy" : "borders", "reached"],
        ],
      ).map((first, place) => (
        <Figure key={place} track={track} first={first} />
      ))}
    </>
  );
}

export function Inside({ track }: { track: TrackStatus }) {
  const { shows } = useWidget();
  const table = useLookup("table", track.has_table ? { track: track.id } : null, { delay: 150 });
  // The first is the one under the map.
  const charts = track.charts.slice(+(track.own_charts > 1), track.own_charts);
  return (
    <>
      {shows("parameters") && <Controls track={track} />}
      {charts.map(({ name }) => (
        <Chart key={name} track={track} name={name} />
      ))}
      {table && (
        <h4>
          {table.title}
          {!table.rows.length && ": none"}
        </h4>
      )}
      {table && table.rows.length > 0 && (
        <table class="lw-table" aria-label={table.title}>
          <thead>
            <tr>
              {table.columns.map((name) => (
                <th key={name} class="lw-number">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.rows.map((cells, place) => (
              <tr key={place}>
                {cells.map((cell, column) => (
                  <td key={column} class="lw-number">
                    {table.columns[column] === "row" ? <RowLink row={cell} /> : figure(cell)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}

import { useLookup, useWidget } from "../state/hooks";

/** What was read, and what became of each column. */
export function Data() {
  const { status } = useWidget();
  const report = useLookup("columns", status.has_table ? {} : null, { key: "" });
  if (!status.has_table) return <p>{status.reading}</p>;
  return (
    <>
      {status.reading && <p>{status.reading}</p>}
      <div class="lw-scroll">
        <table class="lw-table">
          <thead>
            <tr>
              {report?.header.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {report?.rows.map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="lw-hint">
        To change a role, pass for example <code>{'columns={"postcode": "category"}'}</code>.
      </p>
    </>
  );
}

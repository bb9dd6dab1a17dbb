import { useLookup } from "../state/hooks";

/** What became of each column of the table. */
export function Data() {
  const report = useLookup("columns", {}, { key: "" });
  return (
    <>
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

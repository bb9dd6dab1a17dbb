import { useView } from "../state/hooks";

/** Says that the map is a projection, and how far UMAP has come. */
export function LayoutBadge() {
  const { session, scene } = useView();
  const { kind, progress } = scene.layout;
  if (kind === "given") return null;
  return (
    <div
      class="lw-badge"
      title="Labels spread in the data's own space. This picture only projects it."
    >
      <b>{kind}</b>
      {progress && (
        <>
          <span>{progress[0]}</span>
          {progress[1] === null ? <progress key="unknown" /> : <progress value={progress[1]} />}
          <button type="button" class="lw-link" onClick={() => session.ask("cancel_layout")}>
            cancel
          </button>
        </>
      )}
    </div>
  );
}

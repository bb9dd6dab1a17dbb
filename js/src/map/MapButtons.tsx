import { IconButton } from "../chrome/controls";
import { useView } from "../state/hooks";
import { shows } from "../state/scene";

export function MapButtons() {
  const { session, scene, ui } = useView();
  return (
    <div class="lw-map-buttons">
      <IconButton icon="plus" label="Zoom in" onClick={() => session.camera.zoomBy(2)} />
      <IconButton icon="fit" label="Zoom to fit" onClick={() => session.camera.reset()} />
      {shows(scene, "lasso") && !scene.blind && scene.mode !== "game" && (
        <IconButton
          icon="lasso"
          label="Lasso a region"
          pressed={ui.lasso}
          onClick={() => session.set({ lasso: !ui.lasso })}
        />
      )}
    </div>
  );
}

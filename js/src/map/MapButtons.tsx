import { IconButton } from "../controls";
import { useWidget } from "../state/hooks";
import { inGame } from "../state/status";

export function MapButtons() {
  const { store, status, shared, shows } = useWidget();
  return (
    <div class="lw-map-buttons">
      <IconButton icon="plus" label="Zoom in" onClick={() => store.camera.zoomBy(2)} />
      <IconButton icon="fit" label="Zoom to fit" onClick={() => store.camera.reset()} />
      {shows("lasso") && !status.blind && !inGame(status) && (
        <IconButton
          icon="lasso"
          label="Lasso a region"
          pressed={shared.lasso}
          onClick={() => store.set({ lasso: !shared.lasso })}
        />
      )}
    </div>
  );
}

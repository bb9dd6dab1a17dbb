import { CardView } from "../card/CardView";
import { Legend } from "../map/Legend";
import { MapView } from "../map/MapView";
import { useView } from "../state/hooks";
import { shows } from "../state/scene";
import { IconButton, Select } from "./controls";
import { PaneHeader } from "./Header";
import { KEY_HELP } from "./keys";

/** The maps with their legend, and the card. */
export function Stage() {
  const { scene, ui } = useView();
  return (
    <div class="lw-stage" data-panes={scene.panes.length}>
      <div class="lw-atlas">
        <div class="lw-maps">
          {scene.panes.map((_, index) => (
            <div class="lw-pane" key={index}>
              {scene.panes.length > 1 && <PaneHeader index={index} />}
              <MapView index={index} />
            </div>
          ))}
          {ui.help && <Help />}
        </div>
        <div class="lw-under-map">
          <Legend />
          <MapControls />
        </div>
      </div>
      <CardView />
    </div>
  );
}

function MapControls() {
  const { session, scene, ui } = useView();
  return (
    <div class="lw-map-controls">
      {shows(scene, "layers") && !scene.blind && (
        <Select
          label="Layer"
          value={
            scene.layers.some(([name]) => name === scene.layer) ? scene.layer : scene.layers[0][0]
          }
          options={scene.layers}
          onChoose={(layer) => session.steer("set_layer", { layer })}
        />
      )}
      {shows(scene, "lasso") && !scene.blind && scene.mode !== "game" && (
        <IconButton
          icon="lasso"
          label="Lasso a region"
          pressed={ui.lasso}
          onClick={() => session.set({ lasso: !ui.lasso })}
        />
      )}
      <IconButton icon="plus" label="Zoom in" onClick={() => session.camera.zoomBy(2)} />
      <IconButton icon="fit" label="Zoom to fit" onClick={() => session.camera.reset()} />
    </div>
  );
}

function Help() {
  return (
    <dl class="lw-help" aria-label="Keys">
      {KEY_HELP.map(([keys, meaning]) => (
        <div key={keys}>
          <dt>
            <kbd>{keys}</kbd>
          </dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}

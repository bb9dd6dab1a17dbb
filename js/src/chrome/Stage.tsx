import { useRef } from "preact/hooks";
import { CardView } from "../card/CardView";
import { Legend } from "../map/Legend";
import { MapView } from "../map/MapView";
import { useView, useWidth } from "../state/hooks";
import { PaneHeader } from "./Header";
import { KEY_HELP } from "./keys";

const NARROWEST = { map: 300, card: 240, mapInPair: 390 };

/** The maps with their legend, and the card. */
export function Stage() {
  const { scene, ui } = useView();
  const stage = useRef<HTMLDivElement>(null);
  const [width, panes] = [useWidth(stage), scene.panes.length];
  const room = width - NARROWEST.card;
  const beside =
    panes === 1 ? room >= NARROWEST.map : panes === 2 && room >= 2 * NARROWEST.mapInPair;
  const card = beside ? "beside" : room >= NARROWEST.map ? "strip" : "below";
  return (
    <div
      ref={stage}
      class="lw-stage"
      data-panes={panes}
      data-card={card}
      data-text={typeof scene.card?.item?.text === "string"}
    >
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
        <Legend />
      </div>
      <CardView />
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

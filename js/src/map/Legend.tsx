import { Swatch } from "../card/parts";
import { useView } from "../state/hooks";
import { leadOf } from "../state/scene";
import { colour } from "../state/theme";

const MOST_CLASSES = 12;
const LARGEST_LISTED = 4;

export function Legend() {
  const { session, scene, ui } = useView();
  const special = scene.panes.find((pane) => pane.legend.caption);
  const legend = ui.overlay?.legend ?? (special ?? leadOf(scene)).legend;
  const captions = scene.panes.map(
    (pane, index) => ((ui.overlay?.pane === index && ui.overlay.legend) || pane.legend).caption,
  );
  const classes = legend.classes ? leadOf(scene).classes : [];
  const listed =
    classes.length > MOST_CLASSES
      ? classes.toSorted((a, b) => b.predicted - a.predicted).slice(0, LARGEST_LISTED)
      : classes;
  const ramp = (slot: number) => {
    const stops = [0, 1, 2, 3].map((stop) => colour(scene.constants, ui.theme, slot, stop / 3));
    return <i style={{ background: `linear-gradient(90deg,${stops})` }} />;
  };
  const slots = legend.classes
    ? listed.slice(0, 2).map((c) => c.slot)
    : [scene.constants.quantitySlot];

  return (
    <div class="lw-legend">
      <div class="lw-keys" data-many={listed.length < classes.length}>
        {listed.map(({ name, slot }) => (
          <button
            type="button"
            key={slot}
            aria-pressed={ui.only === slot}
            title="Show only this class"
            onClick={() => session.set({ only: ui.only === slot ? null : slot })}
          >
            <Swatch slot={slot} />
            <span class="lw-name">{name}</span>
          </button>
        ))}
        {listed.length < classes.length && <span>and {classes.length - listed.length} more</span>}
      </div>
      <div class="lw-keys">
        {legend.high && slots.length > 0 && (
          <span>
            {legend.low}
            <span class="lw-ramp">{slots.map(ramp)}</span>
            {legend.high}
          </span>
        )}
        {legend.faint && (
          <span>
            <i class="lw-mark-faint" />
            {legend.faint}
          </span>
        )}
        {!scene.blind && (
          <>
            <span>
              <i class="lw-mark-answered" />
              answered
            </span>
            <span>
              <i class="lw-mark-asked" />
              asked
            </span>
          </>
        )}
      </div>
      <div class="lw-captions">
        {(new Set(captions).size > 1 ? captions : captions.slice(0, 1)).map((caption, index) => (
          <p key={index}>{caption}</p>
        ))}
      </div>
    </div>
  );
}

import { useMemo, useState } from "preact/hooks";
import type { Card, Entry } from "../link/types";
import { packMask } from "../link/wire";
import { count, percent, plural } from "../state/format";
import { useLookup, useView } from "../state/hooks";
import { inPast, leadOf, shows } from "../state/scene";
import { ClassPicker, isSecondClick } from "./ClassPicker";
import { hasMany } from "./classKeys";
import { EntryLine, ItemView, LeadClass } from "./parts";

const UNBROKEN_CHI = "|\u2060χ̂|\u2060\u00a0=\u00a0";

/** The right-hand column: the row to judge, or whatever stands in its place. */
export function CardView() {
  const { session, scene, ui } = useView();
  const { card } = session;
  let content = <p class="lw-stopped">{ui.selected === null ? scene.stopped : "…"}</p>;
  if (ui.region) content = <Region region={ui.region} />;
  else if (leadOf(scene).role === "player") content = <Game />;
  else if (card) content = <Question card={card} />;
  return (
    <section class="lw-card" aria-label="The row to label">
      {content}
      {card?.bare && !ui.region && scene.panes.length === 1 && <Story />}
      {!scene.replay && <Shortcuts />}
    </section>
  );
}

const STORIES = {
  exploration:
    "Each answer spreads to the points around it. Grey dots have heard from none yet, so the " +
    "learner looks where it knows least.",
  refinement:
    "Labels now reach everywhere. The learner turns to the faded points, where the evidence is " +
    "faint or the classes meet, and sharpens the borders.",
};

/** A toy's card has room to say what the picture shows. */
function Story() {
  const { scene } = useView();
  const { phase, strategy, settings } = leadOf(scene);
  if (!phase || scene.blind || settings.kind !== "laal" || strategy === "random") return null;
  return (
    <p class="lw-story" data-phase={phase}>
      <b>{phase === "exploration" ? "Exploring." : "Refining."}</b> {STORIES[phase]}
    </p>
  );
}

function Question({ card }: { card: Card }) {
  const { session, scene, ui } = useView();
  const chosen = ui.selected !== null;
  const { audit } = scene;
  const done = audit ? audit.checked + audit.skipped : 0;
  return (
    <>
      <div class="lw-subject">
        <header>
          <h3 aria-live="polite">Row {count(card.row)}</h3>
          {card.index !== null && <span class="lw-muted lw-name">{card.index}</span>}
          {chosen && (
            <button type="button" class="lw-link" onClick={() => session.deselect()}>
              back to the query <kbd>Esc</kbd>
            </button>
          )}
          {scene.blind && audit && (
            <span class="lw-tag">
              Audit: {done + 1} of {done + audit.pending}
            </span>
          )}
        </header>
        {card.item && <ItemView key={card.row} item={card.item} />}
      </div>
      <div class="lw-ask">
        <p class="lw-why">
          <b>Why</b>{" "}
          {scene.blind
            ? "It was drawn at random, to check the inferred labels."
            : card.reason?.replace("|χ̂| = ", UNBROKEN_CHI)}
          {chosen && "You chose this point."}
        </p>
        {card.answer !== null && (
          <p class="lw-line">
            Answered <LeadClass number={card.answer} />
          </p>
        )}
        {!scene.replay && shows(scene, "truth") && card.truth !== null && (
          <Truth key={card.row} card={card} />
        )}
        {!scene.replay && inPast(scene) && (
          <p class="lw-hint">
            This is the past.{" "}
            {scene.pastBranches && "An answer here starts a branch beside the run. "}
            <button
              type="button"
              class="lw-link"
              onClick={() => session.steer("seek", { step: null })}
            >
              Back to the present
            </button>
          </p>
        )}
        {!scene.replay && (!inPast(scene) || scene.pastBranches) && <ClassPicker />}
      </div>
      {card.neighbours.length > 0 && (
        <div class="lw-similar">
          <h4>Nearest answers</h4>
          <ul data-images={!!card.neighbours[0].image}>
            {card.neighbours.map((entry) => (
              <EntryLine key={entry.row} entry={entry} />
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

/** A bare dot can't be judged, so its true class is on offer. An item keeps it until asked. */
function Truth({ card }: { card: Card }) {
  const [revealed, setRevealed] = useState(false);
  if (!card.bare && !revealed) {
    return (
      <p class="lw-line">
        <button type="button" class="lw-link" onClick={() => setRevealed(true)}>
          Show the true class
        </button>
      </p>
    );
  }
  return (
    <p class="lw-line lw-truth">
      True class <LeadClass number={card.truth} />
      {card.bare && (
        <span class="lw-muted">
          <kbd>↵</kbd> gives it, or you may lie
        </span>
      )}
    </p>
  );
}

interface RegionPreview {
  count: number;
  predicted: number[];
  entries: Entry[];
}

function Region({ region }: { region: Uint8Array }) {
  const { session } = useView();
  const mask = useMemo(() => packMask(region), [region]);
  const preview = useLookup<RegionPreview>("region", { mask });
  const largest = [...(preview?.predicted.entries() ?? [])]
    .filter(([, rows]) => rows > 0)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3);
  return (
    <>
      <div class="lw-subject">
        <header>
          <h3>{preview ? plural(preview.count, "unanswered row") : "…"}</h3>
          <button type="button" class="lw-link" onClick={() => session.deselect()}>
            cancel <kbd>Esc</kbd>
          </button>
        </header>
        <p class="lw-line">
          {largest.map(([number, rows]) => (
            <span key={number} class="lw-class">
              <LeadClass number={number} /> × {count(rows)}
            </span>
          ))}
        </p>
        <h4>A random few</h4>
        <ul class="lw-preview" data-images={!!preview?.entries[0]?.image}>
          {preview?.entries.map((entry) => (
            <EntryLine key={entry.row} entry={entry} />
          ))}
        </ul>
      </div>
      <div class="lw-ask">
        <p class="lw-why">Label them all in one step, which one undo takes back.</p>
        <ClassPicker />
      </div>
    </>
  );
}

function Game() {
  const { scene } = useView();
  const best = Math.max(...scene.panes.map((pane) => pane.accuracy ?? 0));
  return (
    <>
      <div class="lw-subject">
        <header>
          <h3>Your move</h3>
        </header>
        <p class="lw-why">
          Click a point on your map, or reach it with the arrow keys and press Enter. The oracle
          labels it, and your rival asks about a point of its own.
        </p>
      </div>
      <ul class="lw-ask lw-scores">
        {scene.panes.map((pane, index) => (
          <li key={index} data-best={best > 0 && pane.accuracy === best}>
            {pane.title} <b>{percent(pane.accuracy ?? 0, 1)}</b>
          </li>
        ))}
      </ul>
    </>
  );
}

function Shortcuts() {
  const { session, scene, ui } = useView();
  const alt = hasMany(leadOf(scene).classes) ? "Alt+" : "";
  const actions: [string, string, boolean, () => void][] = [
    ["Skip", "S", !!session.card && !ui.region && !inPast(scene), () => session.skip()],
    ["Undo", "U", scene.canUndo, () => session.commit("undo")],
    ["Redo", "R", scene.canRedo, () => session.commit("redo")],
  ];
  return (
    <footer>
      {actions.map(([title, key, enabled, act]) => (
        <button
          type="button"
          key={key}
          disabled={!enabled}
          onClick={(event) => (key === "S" && isSecondClick(event)) || act()}
        >
          {title} <kbd>{alt + key}</kbd>
        </button>
      ))}
      <button type="button" aria-pressed={ui.help} onClick={() => session.set({ help: !ui.help })}>
        Keys <kbd>?</kbd>
      </button>
    </footer>
  );
}

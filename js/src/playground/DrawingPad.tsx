import { useRef, useState } from "preact/hooks";
import { Swatch } from "../card/pieces";
import { Slider } from "../controls";
import { plural } from "../state/format";
import { useWidget } from "../state/hooks";
import type { Store } from "../state/store";
import { classColour } from "../state/theme";

/** x and y from 0 to 1, y upwards, and a class. */
type Dot = [number, number, number];

const CLASSES = [0, 1, 2, 3];
const MOST_DOTS = 5000;
const DOTS_A_DAB = 4;
const DAB_SPACING = 0.012;

// A drawing outlasts its tool, so that it can be tried and then added to.
const drawings = new WeakMap<Store, Dot[]>();

export function DrawingPad() {
  const { store, constants, ui, setUi } = useWidget();
  const [dots, setDots] = useState(drawings.get(store) ?? []);
  drawings.set(store, dots);
  const [ink, setInk] = useState<number | "erase">(0);
  const [width, setWidth] = useState(5);
  const last = useRef<[number, number] | null>(null);

  /** Dabs are evenly spaced along the stroke, so that density doesn't depend on the hand's speed. */
  function spray(event: PointerEvent) {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const [x, y] = [
      (event.clientX - box.left) / box.width,
      (box.bottom - event.clientY) / box.height,
    ];
    if (ink === "erase") {
      setDots((old) => old.filter((dot) => Math.hypot(dot[0] - x, dot[1] - y) > width / 100));
      return;
    }
    const [fromX, fromY] = last.current ?? [x, y];
    const dabs = last.current ? Math.floor(Math.hypot(x - fromX, y - fromY) / DAB_SPACING) : 1;
    if (!dabs) return;
    last.current = [x, y];
    const fresh = Array.from({ length: dabs * DOTS_A_DAB }, (_, i): Dot => {
      const [along, angle] = [(i + 1) / (dabs * DOTS_A_DAB), 2 * Math.PI * Math.random()];
      const radius = (width / 100) * Math.sqrt(Math.random());
      return [
        +(fromX + along * (x - fromX) + radius * Math.cos(angle)).toFixed(4),
        +(fromY + along * (y - fromY) + radius * Math.sin(angle)).toFixed(4),
        ink,
      ];
    });
    const inside = fresh.filter(([px, py]) => Math.min(px, py) >= 0 && Math.max(px, py) <= 1);
    setDots((old) => [...old, ...inside].slice(0, MOST_DOTS));
  }

  return (
    <div class="lw-pad">
      <svg
        viewBox="0 0 1 1"
        role="img"
        aria-label="Drawing area"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          last.current = null;
          spray(event);
        }}
        onPointerMove={(event) => event.buttons && spray(event)}
      >
        {CLASSES.map((number) => (
          <path
            key={number}
            stroke={classColour(constants, ui.theme, number)}
            stroke-width={0.014}
            stroke-linecap="round"
            d={dots.map(([x, y, label]) => (label === number ? `M${x} ${1 - y}h0` : "")).join("")}
          />
        ))}
      </svg>
      <div>
        <p class="lw-hint">Drag to spray points. Their colour is the truth.</p>
        <div class="lw-choices">
          {[...CLASSES, "erase" as const].map((choice) => (
            <button
              type="button"
              key={choice}
              class="lw-choice"
              aria-pressed={ink === choice}
              onClick={() => setInk(choice)}
            >
              {choice !== "erase" && <Swatch id={choice} />}
              <span class="lw-name">{choice}</span>
            </button>
          ))}
        </div>
        <Slider label="Brush" value={width} min={1} max={15} onSlide={setWidth} />
        <p class="lw-line">
          <button
            type="button"
            class="lw-button lw-primary"
            disabled={!dots.length}
            onClick={() => {
              setUi({ tool: null });
              store.change("change_setup", { preset: "drawn", drawing: dots });
            }}
          >
            Use {plural(dots.length, "point")}
          </button>
          <button
            type="button"
            class="lw-button"
            disabled={!dots.length}
            onClick={() => setDots([])}
          >
            Clear
          </button>
        </p>
      </div>
    </div>
  );
}

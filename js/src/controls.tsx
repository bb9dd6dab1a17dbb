/** Plain controls, each with its accessible name. */

import { useState } from "preact/hooks";
import type { Failure } from "./link/protocol";

const ICONS = {
  first: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.5 2.5 5 8l5.5 5.5 1.3-1.3L7.6 8l4.2-4.2z",
  forward: "M5.5 2.5 11 8l-5.5 5.5-1.3-1.3L8.4 8 4.2 3.8z",
  last: "M11 3h2v10h-2zM3 3v10l7-5z",
  play: "M4.5 2.5v11l9-5.5z",
  pause: "M3.5 3h3v10h-3zM9.5 3h3v10h-3z",
  close: "m4 3 4 4 4-4 1 1-4 4 4 4-1 1-4-4-4 4-1-1 4-4-4-4z",
  plus: "M7.2 3h1.6v4.2H13v1.6H8.8V13H7.2V8.8H3V7.2h4.2z",
  fit: "M2 2h4.5v1.5h-3v3H2zM14 2v4.5h-1.5v-3h-3V2zM2 14V9.5h1.5v3h3V14zM14 14H9.5v-1.5h3v-3H14z",
  expand:
    "M9 2h5v5h-1.5V4.6L9.6 7.5 8.5 6.4l2.9-2.9H9zM7 14H2V9h1.5v2.4l2.9-2.9 1.1 1.1-2.9 2.9H7z",
  more: "M1.5 8a1.5 1.5 0 1 0 3 0 1.5 1.5 0 0 0-3 0zM6.5 8a1.5 1.5 0 1 0 3 0 1.5 1.5 0 0 0-3 0zM11.5 8a1.5 1.5 0 1 0 3 0 1.5 1.5 0 0 0-3 0z",
  lasso:
    "M8 2C4.5 2 1.5 3.8 1.5 6.3c0 1.5 1 2.7 2.6 3.5.1 1.7-.4 2.5-1.6 3.1l.6 1.3c1.7-.8 2.5-2 2.5-3.9.8.2 1.6.3 2.4.3 3.5 0 6.5-1.8 6.5-4.3S11.5 2 8 2zm0 1.4c3 0 5.1 1.5 5.1 2.9S11 9.2 8 9.2 2.9 7.7 2.9 6.3 5 3.4 8 3.4z",
};

interface IconButtonProps {
  icon: keyof typeof ICONS;
  label: string;
  onClick(event: MouseEvent): void;
  disabled?: boolean;
  pressed?: boolean;
  primary?: boolean;
}

export function IconButton({ icon, label, onClick, disabled, pressed, primary }: IconButtonProps) {
  return (
    <button
      type="button"
      class={primary ? "lw-icon lw-primary" : "lw-icon"}
      title={label}
      aria-label={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} fill-rule="evenodd" />
      </svg>
    </button>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  options: (readonly [string, string])[];
  onChoose(value: string): void;
}

export function Select({ label, value, options, onChoose }: ChoiceProps) {
  return (
    <select aria-label={label} value={value} onChange={(e) => onChoose(e.currentTarget.value)}>
      {options.map(([name, title]) => (
        <option key={name} value={name}>
          {title}
        </option>
      ))}
    </select>
  );
}

export function Segmented({ label, value, options, onChoose }: ChoiceProps) {
  return (
    <fieldset class="lw-segmented" aria-label={label}>
      {options.map(([name, title]) => (
        <button
          type="button"
          key={name}
          aria-pressed={name === value}
          onClick={() => onChoose(name)}
        >
          {title}
        </button>
      ))}
    </fieldset>
  );
}

interface RangeProps {
  label: string;
  value: number;
  min: number;
  max: number;
  step?: number;
  onSlide(value: number): void;
}

/** While it is held it shows the hand's value, since the kernel's lags behind. */
export function useHeld(value: number, onSlide: (value: number) => void) {
  const [held, setHeld] = useState<{ value: number; pointer: boolean } | null>(null);
  if (held && !held.pointer && held.value === value) setHeld(null);
  const shown = held && !Number.isNaN(held.value) ? held.value : value;
  return {
    value: shown,
    onPointerDown: () => setHeld({ value: Number.NaN, pointer: true }),
    onPointerUp: () => setHeld(null),
    onBlur: () => setHeld(null),
    onInput(event: Event) {
      const slid = (event.currentTarget as HTMLInputElement).valueAsNumber;
      setHeld({ value: slid, pointer: !!held?.pointer });
      onSlide(slid);
    },
  };
}

export function Slider(props: RangeProps & { format?(value: number): string }) {
  const { label, min, max, step = 1, format = String } = props;
  const held = useHeld(props.value, props.onSlide);
  return (
    <label class="lw-slider">
      <span>{label}</span>
      <input type="range" aria-label={label} min={min} max={max} step={step} {...held} />
      <output>{format(held.value)}</output>
    </label>
  );
}

const DOUBLE_CLICK_MILLISECONDS = 600;
let lastClick = 0;

/** The second click of a double click would land on the next row's card. */
export function isSecondClick(event: MouseEvent): boolean {
  const soon = event.timeStamp - lastClick < DOUBLE_CLICK_MILLISECONDS;
  lastClick = event.timeStamp;
  return soon && event.detail > 1;
}

export function Traceback({ failure }: { failure: Failure }) {
  return (
    <details class="lw-traceback">
      <summary>{failure.message}</summary>
      <pre>{failure.traceback}</pre>
    </details>
  );
}

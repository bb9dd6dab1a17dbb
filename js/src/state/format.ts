export const count = (value: number): string => value.toLocaleString("en-US");

export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** Never rounds up to 100 % or down to 0 %: either would claim too much. */
export function percent(share: number, digits = 0): string {
  const unit = 10 ** -digits;
  const held = share > 0 && share < 1;
  const value = held ? Math.min(Math.max(100 * share, unit), 100 - unit) : 100 * share;
  return `${value.toFixed(digits)} %`;
}

export function figure(value: number): string {
  const text =
    value === 0 || Math.abs(value) >= 0.001 ? value.toPrecision(3) : value.toExponential(1);
  return value === 0 ? "0" : text.replaceAll("-", "−");
}

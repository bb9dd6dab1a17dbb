/** The pan and zoom that all of a widget's maps share, in units of a map's width and height. */

export const MOST_ZOOM = 400;

export class Camera {
  k = 1;
  x = 0;
  y = 0;
  readonly listeners = new Set<() => void>();

  moveTo(k: number, x: number, y: number): void {
    this.k = Math.min(Math.max(k, 1), MOST_ZOOM);
    this.x = Math.min(0, Math.max(x, 1 - this.k));
    this.y = Math.min(0, Math.max(y, 1 - this.k));
    for (const listener of this.listeners) listener();
  }

  zoomBy(factor: number): void {
    const ratio = Math.min(Math.max(this.k * factor, 1), MOST_ZOOM) / this.k;
    this.moveTo(this.k * ratio, 0.5 - (0.5 - this.x) * ratio, 0.5 - (0.5 - this.y) * ratio);
  }

  reset(): void {
    this.moveTo(1, 0, 0);
  }
}

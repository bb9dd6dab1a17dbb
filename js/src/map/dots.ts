/** Draws every point straight into a pixel buffer, which beats canvas paths at any size. */

import type { Projection } from "./geometry";

export interface Dots {
  positions: Uint16Array;
  shades: Uint16Array;
  /** RGB for each shade. */
  palette: Uint8Array;
  gapShade: number;
  /** If given, the rows with a 0 here recede. */
  emphasis: Uint8Array | null;
  background: [number, number, number];
}

const GAP_SIZE = 0.38;
const RECEDED_OPACITY = 0.24;

const pixel = (red: number, green: number, blue: number): number =>
  0xff000000 | (blue << 16) | (green << 8) | red;

const tables = new WeakMap<Uint8Array, Record<number, Int32Array>>();

function colours(dots: Dots, opacity: number): Int32Array {
  const known = tables.get(dots.palette) ?? {};
  tables.set(dots.palette, known);
  known[opacity] ??= mixedColours(dots, opacity);
  return known[opacity];
}

function mixedColours({ palette, background }: Dots, opacity: number): Int32Array {
  const mixed = (shade: number, channel: number) =>
    opacity * palette[3 * shade + channel] + (1 - opacity) * background[channel];
  return new Int32Array(palette.length / 3).map((_, shade) =>
    pixel(mixed(shade, 0), mixed(shade, 1), mixed(shade, 2)),
  );
}

/** A disc as pairs of a buffer offset and a coverage out of 256, which smooths its rim. */
function disc(radius: number, stride: number): Int32Array {
  if (radius < 0.7) return Int32Array.of(0, 256);
  const pairs: number[] = [];
  const reach = Math.ceil(radius);
  for (let dy = -reach; dy <= reach; dy++) {
    for (let dx = -reach; dx <= reach; dx++) {
      const coverage = Math.min(1, radius + 0.5 - Math.hypot(dx, dy));
      if (coverage > 0.05) pairs.push(dy * stride + dx, Math.round(256 * coverage));
    }
  }
  return Int32Array.from(pairs);
}

export class DotPainter {
  private image: ImageData | null = null;

  /** `at` and `radius` are in the canvas's own pixels. */
  paint(context: CanvasRenderingContext2D, dots: Dots, at: Projection, radius: number): void {
    // A margin round the buffer spares each pixel a bounds check.
    const reach = Math.ceil(radius);
    const margin = 2 * reach;
    const [width, height] = [context.canvas.width + 2 * margin, context.canvas.height + 2 * margin];
    if (this.image?.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
    }
    const pixels = new Int32Array(this.image.data.buffer).fill(pixel(...dots.background));
    const { positions, shades, gapShade, emphasis } = dots;
    const [scale, left, bottom] = [at.scale, at.left + margin + 0.5, at.bottom + margin + 0.5];

    function pass(table: Int32Array, gaps: boolean, emphasised: number, size: number): void {
      const stamp = disc(size, width);
      for (let row = 0; row < shades.length; row++) {
        if ((shades[row] === gapShade) !== gaps) continue;
        if (emphasis !== null && emphasis[row] !== emphasised) continue;
        const x = (left + scale * positions[2 * row]) | 0;
        const y = (bottom - scale * positions[2 * row + 1]) | 0;
        if (x < reach || y < reach || x >= width - reach || y >= height - reach) continue;
        const centre = y * width + x;
        const ink = table[shades[row]];
        for (let i = 0; i < stamp.length; i += 2) {
          const place = centre + stamp[i];
          const over = stamp[i + 1];
          pixels[place] = over === 256 ? ink : blend(ink, pixels[place], over);
        }
      }
    }

    const [full, small] = [colours(dots, 1), Math.max(GAP_SIZE * radius, Math.min(radius, 0.9))];
    if (emphasis) {
      const receded = colours(dots, RECEDED_OPACITY);
      pass(receded, true, 0, small);
      pass(receded, false, 0, radius);
    }
    pass(full, true, 1, emphasis ? radius : small);
    pass(full, false, 1, radius);
    context.putImageData(this.image, -margin, -margin);
  }
}

function blend(top: number, under: number, share: number): number {
  const rest = 256 - share;
  const redBlue = (Math.imul(top & 0xff00ff, share) + Math.imul(under & 0xff00ff, rest)) >>> 8;
  const green = ((top & 0xff00) * share + (under & 0xff00) * rest) >>> 8;
  return 0xff000000 | (redBlue & 0xff00ff) | (green & 0xff00);
}

// Paints points straight into pixels, which stays quick at a million with no graphics card.

import { whereSet } from "./numbers.js";

/** A disc as offsets from its centre in a row of `width` pixels, and how much of each pixel it covers. */
function disc(radius, width) {
  const reach = Math.ceil(radius - 0.5), offsets = [], covers = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(x, y));
      if (cover > 0) offsets.push(4 * (y * width + x)), covers.push(Math.round(cover * 256));
    }
  }
  return { reach, offsets: Int32Array.from(offsets), covers: Int32Array.from(covers) };
}

/** How many items the most crowded of the pixels hold, a few outliers aside. */
function peakOf(counts, filled) {
  const pixels = new Int32Array(4096);
  for (let at = 0; at < filled.length; at++) pixels[Math.min(counts[filled[at]], 4095)]++;
  let spared = filled.length / 500, peak = 4095;
  while (peak > 1 && (spared -= pixels[peak]) >= 0) peak--;
  return peak;
}

/** Adds the items to `counts` and `items`, and returns how many are in view. */
function scatter(counts, items, width, xy, numbers, x0, y0, sx, sy) {
  const height = counts.length / width;
  let inView = 0;
  for (let at = 0; at < numbers.length; at++) {
    const number = numbers[at], x = width / 2 + (xy[2 * number] - x0) * sx, y = height / 2 - (xy[2 * number + 1] - y0) * sy;
    if (!(x >= 0 && x < width && y >= 0 && y < height)) continue;
    const pixel = (y | 0) * width + (x | 0);
    // The nth to arrive takes over once in n times, so a pixel's colour is a fair sample whatever the items' order.
    if ((Math.imul(number, 0x9e3779b1) >>> 22) * ++counts[pixel] < 1024) items[pixel] = number;
    inView++;
  }
  return inView;
}

/** Items gathered by pixel: `counts` says how many fell in each, and `items` holds one of them, picked by lot. */
export class Raster {
  counts = new Int32Array();
  /** What it was last gathered from. */
  numbers = null;

  gather(camera, xy, numbers) {
    const ratio = devicePixelRatio, width = (camera.width * ratio) | 0, height = (camera.height * ratio) | 0;
    if (this.counts.length === width * height) this.counts.fill(0);
    else Object.assign(this, { counts: new Int32Array(width * height), items: new Int32Array(width * height) });
    const inView = scatter(this.counts, this.items, width, xy, numbers, ...camera.at, ...camera.fit.map((fit) => fit * camera.zoom * ratio));
    const filled = whereSet(this.counts);
    Object.assign(this, { width, height, ratio, numbers, inView, filled, peak: peakOf(this.counts, filled) });
  }

  /** The item drawn nearest to x, y, within `reach`, or -1. All three are in CSS pixels. */
  nearest(x, y, reach) {
    const { counts, width, height, ratio } = this, [px, py, far] = [x, y, reach].map((value) => Math.floor(value * ratio));
    let best = -1, least = far * far;
    for (let row = Math.max(py - far, 0); row < Math.min(py + far, height); row++) {
      for (let column = Math.max(px - far, 0); column < Math.min(px + far, width); column++) {
        const distance = (column - px) ** 2 + (row - py) ** 2;
        if (distance < least && counts[row * width + column]) (least = distance), (best = this.items[row * width + column]);
      }
    }
    return best;
  }
}

/** `colours` and `ink` hold red, green and blue bytes. `opacities` and `inking` are by a pixel's count, out of 256. */
function stamp(pixels, { counts, items, filled, width, height }, { reach, offsets, covers }, codes, first, colours, ink, opacities, inking) {
  for (let place = 0; place < filled.length; place++) {
    const pixel = filled[place], row = (pixel / width) | 0, column = pixel - row * width;
    if (row < reach || row >= height - reach || column < reach || column >= width - reach) continue;
    const count = Math.min(counts[pixel], opacities.length - 1), opacity = opacities[count], inked = inking[count];
    const colour = 3 * ((codes[items[pixel]] | 0) - first);
    const red = colours[colour] + (((ink[0] - colours[colour]) * inked) >> 8);
    const green = colours[colour + 1] + (((ink[1] - colours[colour + 1]) * inked) >> 8);
    const blue = colours[colour + 2] + (((ink[2] - colours[colour + 2]) * inked) >> 8);
    for (let cell = 0; cell < offsets.length; cell++) {
      const at = 4 * pixel + offsets[cell], alpha = covers[cell] * opacity;
      pixels[at] += ((red - pixels[at]) * alpha) >> 16;
      pixels[at + 1] += ((green - pixels[at + 1]) * alpha) >> 16;
      pixels[at + 2] += ((blue - pixels[at + 2]) * alpha) >> 16;
    }
  }
}

const bytesOf = (colour) => Uint8Array.from(colour.match(/[\d.]+/g).slice(0, 3));

/**
 * Paints `all` and, more strongly, `chosen`. The more items a pixel holds, the deeper its colour, on a log scale.
 * `style` has the theme's `color` and `backgroundColor`. `bold` is for colours that must be read off a legend.
 */
export function paintPoints(canvas, style, { codes, first = 0, colours }, all, chosen, bold) {
  const image = new ImageData(all.width, all.height), pixels = new Uint8Array(image.data.buffer), table = new Uint8Array(3 * colours.length);
  new Uint32Array(pixels.buffer).fill(new Uint32Array(Uint8Array.of(...bytesOf(style.backgroundColor), 255).buffer)[0]);
  colours.forEach((colour, code) => table.set(colour, 3 * code));
  const radius = Math.min(5, Math.max(0.5, 2.7 * (1000 / Math.max(all.inView, 1)) ** 0.27)), peak = Math.max(all.peak, 8);
  // Where many points overlap, a lone one is fainter, which leaves room to show how many.
  const faint = Math.max(0.55, Math.min(1, (10_000 / Math.max(all.inView, 1)) ** 0.25));
  const layers = [
    { raster: all, radius, opacities: bold ? [0.8 * faint, 1] : [0.5 * faint, 0.9], deepen: bold ? 0 : 0.25 },
    { raster: chosen, radius: radius > 1 ? radius * 1.25 : radius, opacities: [faint ** 0.3, 1], deepen: bold ? 0.3 * (1 - faint) : 0.6 },
  ];
  const byCount = (value) => Int32Array.from({ length: peak + 1 }, (_, count) => 256 * value(Math.log(count || 1) / Math.log(peak)));
  for (const { raster, radius, opacities: [lone, crowded], deepen } of layers) {
    const shading = [byCount((share) => lone + (crowded - lone) * share), byCount((share) => deepen * share ** 3)];
    stamp(pixels, raster, disc(radius * all.ratio, all.width), codes, first, table, bytesOf(style.color), ...shading);
  }
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
}

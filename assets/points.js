// Paints points straight into pixels, which stays quick at a million with no graphics card.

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

/** Items gathered by pixel: `counts` says how many fell in each, and `items` holds one of them, picked by lot. */
export class Raster {
  counts = new Int32Array();
  /** What it was last gathered from, and how many of those are in view. */
  numbers = null;
  inView = 0;

  gather(camera, xy, numbers) {
    const ratio = devicePixelRatio, width = (camera.width * ratio) | 0, height = (camera.height * ratio) | 0;
    if (this.counts.length === width * height) this.counts.fill(0);
    else Object.assign(this, { counts: new Int32Array(width * height), items: new Int32Array(width * height) });
    const { counts, items } = this, [x0, y0] = camera.at, sx = camera.fit[0] * camera.zoom * ratio, sy = camera.fit[1] * camera.zoom * ratio;
    let inView = 0;
    for (let at = 0; at < numbers.length; at++) {
      const number = numbers[at], x = width / 2 + (xy[2 * number] - x0) * sx, y = height / 2 - (xy[2 * number + 1] - y0) * sy;
      if (!(x >= 0 && x < width && y >= 0 && y < height)) continue;
      const pixel = (y | 0) * width + (x | 0);
      // The nth to arrive takes over once in n times, so a pixel's colour is a fair sample whatever the items' order.
      if ((Math.imul(number, 0x9e3779b1) >>> 16) * ++counts[pixel] < 0x10000) items[pixel] = number;
      inView++;
    }
    Object.assign(this, { width, height, ratio, numbers, inView });
  }

  /** How many items the most crowded pixels hold, a few outliers aside. */
  get peak() {
    const { counts } = this, pixels = new Int32Array(4096);
    for (let pixel = 0; pixel < counts.length; pixel++) if (counts[pixel]) pixels[Math.min(counts[pixel], 4095)]++;
    let spared = pixels.reduce((a, b) => a + b) / 500, peak = 4095;
    while (peak > 1 && (spared -= pixels[peak]) >= 0) peak--;
    return peak;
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

function paintLayer(pixels, { index, colours }, ink, peak, { raster, radius, opacities: [lone, crowded], deepen }) {
  const { counts, items, width, height } = raster, { reach, offsets, covers } = disc(radius * raster.ratio, width);
  const crowding = Float32Array.from({ length: peak + 1 }, (_, count) => Math.log(count) / Math.log(peak));
  for (let row = reach; row < height - reach; row++) {
    for (let pixel = row * width + reach, end = (row + 1) * width - reach; pixel < end; pixel++) {
      if (!counts[pixel]) continue;
      const share = crowding[Math.min(counts[pixel], peak)], opacity = (256 * (lone + (crowded - lone) * share)) | 0;
      const colour = colours[index(items[pixel])] ?? ink, inked = (256 * deepen * share * share * share) | 0;
      const red = colour[0] + (((ink[0] - colour[0]) * inked) >> 8);
      const green = colour[1] + (((ink[1] - colour[1]) * inked) >> 8);
      const blue = colour[2] + (((ink[2] - colour[2]) * inked) >> 8);
      for (let cell = 0; cell < offsets.length; cell++) {
        const at = 4 * pixel + offsets[cell], alpha = covers[cell] * opacity;
        pixels[at] += ((red - pixels[at]) * alpha) >> 16;
        pixels[at + 1] += ((green - pixels[at + 1]) * alpha) >> 16;
        pixels[at + 2] += ((blue - pixels[at + 2]) * alpha) >> 16;
      }
    }
  }
}

/**
 * Paints `all` and, more strongly, `chosen`. The more items a pixel holds, the deeper its colour, on a log scale.
 * `style` has the theme's `color` and `backgroundColor`. `bold` is for colours that must be read off a legend.
 */
export function paintPoints(canvas, style, colouring, all, chosen, bold) {
  const context = canvas.getContext("2d", { willReadFrequently: true }), { width, height } = all;
  context.fillStyle = style.backgroundColor;
  context.fillRect(0, 0, width, height);
  const image = context.getImageData(0, 0, width, height), ink = style.color.match(/[\d.]+/g).map(Number);
  const radius = Math.min(5, Math.max(0.5, 2.7 * (1000 / Math.max(all.inView, 1)) ** 0.27)), peak = Math.max(all.peak, 8);
  // Where many points overlap, a lone one is fainter, which leaves room to show how many.
  const faint = Math.max(0.55, Math.min(1, (10_000 / Math.max(all.inView, 1)) ** 0.25));
  const layers = [
    { raster: all, radius, opacities: bold ? [0.8 * faint, 1] : [0.5 * faint, 0.9], deepen: bold ? 0 : 0.25 },
    { raster: chosen, radius: radius > 1 ? radius * 1.25 : radius, opacities: [faint ** 0.3, 1], deepen: bold ? 0.3 * (1 - faint) : 0.6 },
  ];
  for (const layer of layers) paintLayer(image.data, colouring, ink, peak, layer);
  context.putImageData(image, 0, 0);
}

// Axes and frequency bands for a map that is two columns plotted as they are.

import { short } from "./dom.js";

function ticks(low, high) {
  const rough = (high - low) / 7, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  return Array.from({ length: 9 }, (_, at) => (Math.ceil(low / step) + at) * step).filter((tick) => tick <= high);
}

/** Returns the boxes that the lettering takes up. */
export function drawAxes(context, camera, { axes, bands }, ink) {
  const { width, height } = camera, [low, high] = [camera.toData(64, height - 40), camera.toData(width - 20, 20)];
  const stripe = (axis, from, to, alpha) => {
    const [a, b] = [from, to].map((value) => camera.toScreen(value, value)[axis]), start = Math.min(a, b), size = Math.max(Math.abs(b - a), 1);
    context.globalAlpha = alpha;
    context.fillRect(...(axis ? [56, start, width, size] : [start, 0, size, height - 36]));
    context.globalAlpha = 0.75;
    return Math.max(start, 0) / 2 + Math.min(start + size, axis ? height : width) / 2;
  };
  const write = (text, x, y, align, turned) => {
    context.save();
    context.translate(x, y);
    context.rotate(turned ? -Math.PI / 2 : 0);
    context.textAlign = align;
    context.fillText(text, 0, 0);
    context.restore();
  };
  Object.assign(context, { fillStyle: ink, font: "11px sans-serif", textBaseline: "middle" });
  for (const axis of [0, 1]) {
    for (const tick of ticks(low[axis], high[axis])) {
      const at = stripe(axis, tick, tick, 0.08);
      write(short(tick, high[axis] - low[axis]), ...(axis ? [52, at, "right"] : [at, height - 27, "center"]));
    }
    for (const [from, to, user] of bands[axis]) {
      const at = stripe(axis, from, to, 0.07);
      write(user, ...(axis ? [width - 6, at, "right"] : [at, 6, "right", true]));
    }
  }
  write(axes[0], width / 2, height - 10, "center");
  write(axes[1], 10, height / 2, "center", true);
  context.globalAlpha = 1;
  return [[0, 0, 52, height], [0, height - 34, width, 34]];
}

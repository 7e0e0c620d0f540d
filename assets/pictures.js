// Painting stored pictures, which are a byte for each cell: 1 to 255 over the colour scale, and 0 for no value.

import { base64 } from "./api.js";
import { h } from "./dom.js";

const STOPS = ["#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"];
const KEPT = 4000;
export const GREY = "#8a93a1";

export const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/** Viridis as `[r, g, b]` for each byte. */
export const SCALE = Array.from({ length: 256 }, (_, shade) => {
  if (!shade) return rgb(GREY);
  const place = ((shade - 1) / 254.001) * (STOPS.length - 1), below = Math.floor(place);
  const [from, to] = [rgb(STOPS[below]), rgb(STOPS[below + 1])];
  return from.map((value, channel) => Math.round(value + (to[channel] - value) * (place - below)));
});
const PIXELS = new Uint32Array(new Uint8Array(SCALE.flatMap((colour) => [...colour, 255])).buffer);

export function paint(canvas, shades, width) {
  const image = new ImageData(width, shades.length / width), pixels = new Uint32Array(image.data.buffer);
  for (let at = 0; at < shades.length; at++) pixels[at] = PIXELS[shades[at]];
  Object.assign(canvas, { width, height: image.height });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return canvas;
}

const BMP_PALETTE = Uint8Array.from(SCALE.flatMap(([red, green, blue]) => [blue, green, red, 0]));

/** A square of shades, with a side that divides by 4, as a BMP file. Canvases would each be a layer of their own, which is slower. */
function bitmap(shades, side) {
  const start = 54 + BMP_PALETTE.length, file = new Uint8Array(start + shades.length), ONE_PLANE_OF_BYTES = 0x80001;
  file.set(new TextEncoder().encode("BM"));
  [file.length, 0, start, 40, side, -side, ONE_PLANE_OF_BYTES].forEach((value, at) => new DataView(file.buffer).setInt32(2 + 4 * at, value, true));
  file.set(BMP_PALETTE, 54);
  file.set(shades, start);
  return `data:image/bmp;base64,${base64(file)}`;
}

/** Returns `thumbnail(number, view)`, an image that loads itself. Those asked for together share one request. */
export function thumbnails(call) {
  const known = new Map();
  let waiting = [];

  async function load(view, wanted) {
    const { side, pixels } = await call("thumbnails", { view, items: wanted.map((each) => each.number) });
    wanted.forEach(({ number, image }, index) => {
      const file = bitmap(pixels.subarray(index * side * side, (index + 1) * side * side), side);
      known.set(`${view} ${number}`, (image.src = file));
      if (known.size > KEPT) known.delete(known.keys().next().value);
    });
  }

  function flush() {
    for (const [view, wanted] of Map.groupBy(waiting, (each) => each.view)) {
      for (let at = 0; at < wanted.length; at += 1000) load(view, wanted.slice(at, at + 1000)).catch(() => {});
    }
    waiting = [];
  }

  return (number, view = 0) => {
    const image = h("img.thumbnail", { alt: "", draggable: false, decoding: "sync" }), file = known.get(`${view} ${number}`);
    if (file) image.src = file;
    else if (waiting.push({ number, view, image }) === 1) queueMicrotask(flush);
    return image;
  };
}

// What the map's colours stand for. A colouring is `{codes, first, colours: [[r, g, b]], legend}`,
// where an item's colour is `colours[codes[number] - first]`.

import { h, short, swatch } from "./dom.js";
import { GREY, rgb, SCALE } from "./pictures.js";
import { ASIDE } from "./model.js";

const LISTED = 14;
/** The pictures' scale without its darkest and palest ends, which would vanish against one theme or the other. */
const SHADES = SCALE.map((colour, code) => (code ? SCALE[Math.round(60 + 0.72 * code)] : colour));
const GRADIENT = `linear-gradient(to right, ${[1, 64, 128, 192, 255].map((code) => `rgb(${SHADES[code]})`)})`;

function keyed(entries) {
  const more = entries.length - LISTED;
  return [entries.slice(0, LISTED).map(([colour, text]) => h("span.row", { title: text }, swatch(colour), h("span.clip", {}, text))), more > 0 && h("span.faint", {}, `and ${more} more`)];
}

export function byCluster(model) {
  const colours = [];
  for (const { id, colour } of model.listed) colours[id - ASIDE] = rgb(colour);
  return { codes: model.groups, first: ASIDE, colours, legend: [] };
}

export function byLabel(model) {
  const { label, names } = model.state, colours = [rgb(GREY)];
  for (const name of names) colours[name.code + 1] = rgb(name.colour);
  return { codes: label, first: -1, colours, legend: keyed([[GREY, "Unnamed"], ...names.map((name) => [name.colour, name.text])]) };
}

/** From the `colouring` route's reply. A category that is also a label keeps that label's colour. */
export function byColumn(model, { codes, categories, range, dates }) {
  if (range) {
    const [low, high] = range.map((end) => (dates ? new Date(end).toISOString().slice(0, 16).replace("T", " ") : short(end, range[1] - range[0])));
    return { codes, colours: SHADES, legend: h("span.row", {}, low, h("span.scale", { style: `background:${GRADIENT}` }), high) };
  }
  const { palette } = model.layout;
  const entries = categories.map((text, at) => [model.state.names.find((name) => name.text === text)?.colour ?? palette[at % palette.length], text]);
  return { codes, colours: [GREY, ...entries.map(([colour]) => colour), GREY].map(rgb), legend: keyed(entries) };
}

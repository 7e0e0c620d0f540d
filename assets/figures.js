// A card's small plots, each with the ends of its axes.

import { h, short } from "./dom.js";
import { paint } from "./pictures.js";

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function scale(side, axis) {
  const counting = axis?.values.every(Number.isInteger) && axis.values[1] - axis.values[0] === 1;
  const half = axis?.values.length > 1 && !counting ? (axis.values[1] - axis.values[0]) / 2 : 0;
  const ends = axis?.title ? [axis.values[0] - half, axis.values.at(-1) + half] : [];
  const [low, high] = ends.map((end) => short(end, ends[1] - ends[0]));
  // Where there is no room for "Frequency (MHz)", the unit says the most.
  const title = `${low}${axis?.title}${high}`.length > 21 ? axis?.title.replace(/.*\((.+)\)$/, "$1") : axis?.title;
  const long = `${low}${high}`.length > 10 ? ".long" : "";
  return h(`.${side}${long}`, { title: ends.length ? `${axis.title}: ${low} to ${high}` : "" }, h("span", {}, low), h("span.clip", {}, title), h("span", {}, high));
}

function bands(axis, from, size) {
  const share = (value) => 100 * Math.min(1, Math.max(0, (value - axis.values[0]) / (axis.values.at(-1) - axis.values[0])));
  return (axis?.bands ?? []).map(([low, high, user]) => {
    const [start, stop] = [share(low), share(high)].sort((a, b) => a - b);
    return h(`.band.${size}`, { title: user, style: `${from}:${start}%; ${size}:${stop - start}%` });
  });
}

function figure(title, body, x, y, tip = title) {
  const plot = h(".plot", {}, body, bands(x, "left", "width"), bands(y, "bottom", "height"));
  return h("figure", { title: tip }, h("figcaption.clip", {}, title), scale("y", y), plot, scale("x", x));
}

export function pictureFigure({ name, shades, x, y }) {
  return figure(name, paint(h("canvas"), shades, x.values.length), x, y);
}

/** Series share one vertical scale. Each of `shapes` is `[class, series, ...]`; later series run backwards, to close an area. */
function lines(shapes) {
  const all = shapes.flatMap(([, ...series]) => series.flatMap((values) => [...values]));
  const low = Math.min(...all), span = Math.max(...all) - low || 1;
  const corners = (values) => Array.from(values, (value, at) => `${(100 * at) / (values.length - 1)},${97 - (94 * (value - low)) / span}`);
  const drawn = shapes.map(([kind, out, back = []]) => svg("polyline", { class: kind, points: [...corners(out), ...corners(back).reverse()].join(" ") }));
  return svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, ...drawn);
}

export function spreadFigure({ name, x, centre, quantiles: [low, , high] }) {
  const tip = `${name} of the centre item, over the band that holds 80% of the members. Each is scaled to its peak.`;
  return figure(name, lines([["spread", high, low], ["centre", centre]]), x, null, tip);
}

export function histogramFigure({ x, members, everything }) {
  const floor = new Float32Array(members.length), peaked = (values) => values.map((value) => value / (Math.max(...values) || 1));
  const shapes = [["rest", peaked(everything), floor], ["spread", peaked(members), floor], ["centre", peaked(members)]];
  return figure(x.title, lines(shapes), { ...x, title: " " }, null, `${x.title}: these items in colour, and all items in grey, each scaled to its peak`);
}

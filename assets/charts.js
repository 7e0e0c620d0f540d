// Zoomable plots of one item. Plotly is large, so it loads on first use.

import { h } from "./dom.js";

let loading;

function plotly() {
  loading ??= new Promise((onload, onerror) => document.head.append(h("script", { src: new URL("plotly.js", import.meta.url), onload, onerror })));
  return loading.then(() => window.Plotly);
}

/** Plotly reads its text as HTML. */
const plain = (text) => h("span", {}, text).innerHTML;

function bandShapes(axis, name) {
  const other = name === "x" ? "y" : "x";
  return (axis?.bands ?? []).map(([low, high, user]) => {
    const [least, most] = [axis.values[0], axis.values.at(-1)].sort((a, b) => a - b);
    const across = { [`${name}0`]: Math.max(low, least), [`${name}1`]: Math.min(high, most), [`${other}ref`]: "paper", [`${other}0`]: 0, [`${other}1`]: 1 };
    const label = { text: plain(user), font: { size: 10, color: "#ff8a3d" }, textposition: name === "x" ? "top center" : "middle right" };
    return { type: "rect", ...across, label, fillcolor: "#ff8a3d22", line: { color: "#ff8a3d", width: 0.5 } };
  });
}

function chart(name, trace, x, y, shapes = []) {
  const element = h(".chart");
  plotly().then((Plotly) => {
    if (!element.isConnected) return;
    const { color, fontFamily: family } = getComputedStyle(element);
    const axis = ({ title }) => ({ title: { text: plain(title), standoff: 4 }, automargin: true, gridcolor: "#8883", zeroline: false, exponentformat: "e" });
    const layout = {
      title: { text: plain(name), font: { size: 13 }, x: 0.02 },
      font: { color, family, size: 11 },
      margin: { l: 50, r: 10, t: 28, b: 36 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      xaxis: axis(x),
      yaxis: axis(y),
      shapes: [...shapes, ...bandShapes(x, "x"), ...bandShapes(y, "y")],
    };
    Plotly.newPlot(element, [trace], layout, { displayModeBar: false });
  });
  return element;
}

export function pictureChart({ name, values, x, y, unit, limits: [zmin, zmax], box }) {
  const width = x.values.length, z = Array.from(y.values, (_, row) => values.subarray(row * width, (row + 1) * width));
  const colorbar = { thickness: 8, outlinewidth: 0, title: { text: plain(unit), side: "right" } };
  const outline = box && { type: "rect", x0: box[0], x1: box[1], y0: box[2], y1: box[3], line: { color: "#ff5a36", width: 2 } };
  return chart(name, { type: "heatmap", z, x: x.values, y: y.values, zmin, zmax, colorscale: "Viridis", colorbar, name: "" }, x, y, outline ? [outline] : []);
}

export function curveChart({ name, values, x, unit }) {
  return chart(name, { x: x.values, y: values, mode: "lines", line: { color: "#2f86d1", width: 1.3 } }, x, { title: unit });
}

// The controls above and below the map.

import { button, counted, dialog, fill, h, select } from "./dom.js";
import { editFilters } from "./filters.js";
import { followPointer } from "./pointer.js";

export function mapPanel(model, map, root, inspect) {
  let lassoing = true;
  const top = h(".toolbar.row"), caption = h(".caption.row");
  const move = (how) => () => (how(map.camera), map.moved());
  const mode = (text, title, value) => button(text, title, () => ((lassoing = value), draw()), { "aria-pressed": lassoing === value });

  function draw() {
    const { layout, fields, filters } = model;
    const columns = [["", "Cluster"], ["label", "Label"], ...fields.columns.filter(([name]) => name !== "label")];
    const chooseRun = (run) => model.choose(Number(run)).catch(model.complain);
    map.element.classList.toggle("panning", !lassoing);
    fill(
      top,
      mode("Lasso", "Drag to select. Shift-drag pans, and Ctrl-drag adds to the selection", true),
      mode("Pan", "Drag to move the map. Shift-drag selects", false),
      button("−", "Zoom out (or scroll)", move((camera) => camera.zoomBy(1 / 1.6))),
      button("+", "Zoom in (or scroll)", move((camera) => camera.zoomBy(1.6))),
      button("Fit", "Show the whole map", move((camera) => camera.reset())),
      h("span.faint", {}, "Colour"),
      select("Colour by", columns, map.colourBy, (by) => map.colour(by).catch(model.complain)),
      button(filters.length ? `Filters: ${filters.length}` : "Filter", "Show only some items", () => editFilters(model, root), { "aria-pressed": filters.length > 0 }),
      h(".grow"),
      layout.runs.length > 1 && select("Run", layout.runs.map(({ id, title }) => [id, title]), layout.run, chooseRun),
    );
    const showNotes = () => dialog(root, "Notes on this run", layout.notes.map((note) => h("p.lines", {}, note)));
    fill(caption, h("span.faint.clip", {}, layout.map && `${layout.map} map: near points are alike.`), layout.notes.length > 0 && button(counted(layout.notes.length, "note"), "How the files were read and analysed", showNotes));
  }

  let filters = model.filters;
  model.on("layout fields", draw);
  model.on("selection", () => filters !== model.filters && ((filters = model.filters), draw()));
  followPointer(map, () => lassoing, inspect);
  return h("section.middle", {}, top, map.element, h(".key", {}, map.legend, caption));
}

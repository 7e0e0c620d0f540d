// One item in full: its plots, its metadata and the items most like it.

import { curveChart, pictureChart } from "./charts.js";
import { dialog, fill, h, latestOnly, short, swatch } from "./dom.js";
import { noteField } from "./labels.js";

export function inspectItem(model, root, first) {
  const content = h(".detail", {}, h("p.faint", {}, "Reading…")), box = dialog(root, "Item", content), latest = latestOnly();

  function similar(number) {
    const name = model.names[model.state.label[number]];
    const face = model.layout.pictures.length ? model.thumbnail(number, model.view) : `#${number}`;
    return h("button.cell", { title: name?.text ?? "Unnamed", style: `--own:${name?.colour ?? "transparent"}`, onclick: () => show(number) }, face);
  }

  function nameField(number, origin) {
    const name = model.names[model.state.label[number]];
    const field = h("input.grow", { value: name?.text ?? "", placeholder: "Name this item, then Enter", maxLength: 200, disabled: model.readOnly, "aria-label": "Item's name" });
    const onsubmit = (event) => (event.preventDefault(), model.label([number], field.value.trim() || null, false), box.close());
    return [h("form.row", { onsubmit }, name && swatch(name.colour), field, h("button.primary.writes", {}, "Name")), origin && h("p.faint", {}, `Origin: ${origin}`)];
  }

  function draw(number, item) {
    const facts = [...(item.tags.length ? [["Tags", "", item.tags.join(", ")]] : []), ...item.facts];
    const rows = facts.map(([title, unit, value]) => h("tr", {}, h("th", {}, title), h("td", {}, `${Number.isInteger(value) ? value : short(value, value / 1e4)} ${unit}`)));
    // The item in its surroundings, where there is such a picture, comes first.
    const pictures = item.pictures.toSorted((a, b) => !a.box - !b.box), charts = [...pictures.map(pictureChart), ...item.curves.map(curveChart)];
    box.querySelector("h2").textContent = item.name;
    fill(
      content,
      charts.length > 0 && h(".charts", { "data-count": charts.length }, charts),
      h("aside", {}, item.problem && h("p.alarm", {}, item.problem), nameField(number, item.origin), h("h3", {}, "Most similar"), h(".similar", {}, Array.from(item.similar, similar)), noteField(model, [number], item.note), h("table", {}, rows)),
    );
  }

  const show = (number) => latest(model.call("detail", { items: [number] })).then((item) => draw(number, item), (error) => fill(content, h("p.alarm", {}, error.message)));
  show(first);
}

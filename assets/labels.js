// Dialogs for the labels themselves, and for items' tags and notes.

import { button, counted, dialog, fill, h, thousands } from "./dom.js";

const MOST_ROWS = 300;

export function editLabels(model, root) {
  const table = h("table.labels"), said = h("p.faint", { role: "status" }, "Renaming a label to one that exists merges the two. Undo takes any of this back.");
  const act = async (op, detail) => {
    const { text, error } = await model.act(op, detail);
    said.textContent = text ?? error;
    await model.refresh();
    if (op === "rename") draw();
  };

  function row({ text, colour, note, code }, count) {
    const show = () => (box.close(), model.select([], { title: text, numbers: model.where((number) => model.state.label[number] === code) }));
    const cells = [
      h("input", { type: "color", value: colour, "aria-label": `Colour of ${text}`, onchange: (event) => act("recolour", { name: text, colour: event.target.value }) }),
      h("input", { value: text, maxLength: 200, "aria-label": `Name of ${text}`, onchange: (event) => act("rename", { name: text, to: event.target.value }) }),
      h("input.note", { value: note, placeholder: "Note", "aria-label": `Note on ${text}`, onchange: (event) => act("describe", { name: text, note: event.target.value }) }),
      thousands(count),
      button("Show", "Select the items with this label", show, { disabled: !count }),
    ];
    for (const field of cells.slice(0, 3)) field.disabled = model.readOnly;
    return h("tr", {}, cells.map((cell) => h("td", {}, cell)));
  }

  function draw() {
    const counts = new Map();
    for (const { name, count } of model.listed.flatMap(({ shares }) => shares)) counts.set(name, (counts.get(name) ?? 0) + count);
    fill(table, model.state.names.slice(0, MOST_ROWS).map((name) => row(name, counts.get(name) ?? 0)));
  }

  draw();
  const box = dialog(root, "Labels", table, model.state.names.length ? said : h("p.faint", {}, "There are none yet. Type a name for a cluster and press Enter."));
}

/** A field that saves the note of `numbers` when it is left. */
export function noteField(model, numbers, value = "") {
  const onchange = (event) => model.act("note", { note: event.target.value }, numbers);
  return h("textarea", { value, onchange, rows: 3, maxLength: 10000, placeholder: "Note", disabled: model.readOnly, "aria-label": "Note" });
}

export async function editTags(model, root, numbers) {
  const said = h("p.faint", { role: "status" }, "An item has one label, and any number of tags for whatever else is in it.");
  const tags = h("table"), field = h("input.grow", { placeholder: "New tag", maxLength: 200, "aria-label": "New tag" });
  const known = new Set(model.state.tags);

  async function tag(name, on) {
    const { text, error } = await model.act("tag", { tag: name, on }, numbers);
    said.textContent = text ?? error;
    if (!error) known.add(name.trim());
    draw();
  }

  const row = (name) => h("tr", {}, [name, button("Add", `Add ${name}`, () => tag(name, true)), button("Remove", `Remove ${name}`, () => tag(name, false))].map((cell) => h("td", {}, cell)));
  const draw = () => fill(tags, [...known].map(row));
  const onsubmit = (event) => (event.preventDefault(), tag(field.value, true), (field.value = ""));
  const { note } = await model.call("note", { items: [numbers[0]] }).catch(() => ({}));
  draw();
  const warning = numbers.length > 1 && h("p.faint", {}, "A note written here replaces each of these items' own.");
  dialog(root, `Tags and note for ${counted(numbers.length)}`, h("form.row", { onsubmit }, field, h("button.primary", {}, "Add tag")), tags, said, noteField(model, numbers, note), warning);
  field.focus();
}

// The dialog that limits the map, the gallery and every action to some of the items.

import { button, dialog, h, select, short } from "./dom.js";

const NONE = "(none)", MOST_BOXES = 40;

function rangeInputs(rule, { range, dates }, apply) {
  const text = (value) => (dates ? new Date(value).toISOString().slice(0, 19) : String(value));
  return ["low", "high"].map((end, at) => {
    const onchange = (event) => apply({ [end]: event.target.value === "" ? null : event.target.valueAsNumber });
    const value = rule[end] == null ? "" : text(rule[end]), placeholder = dates ? "" : short(range[at], range[1] - range[0]);
    return h("label.row", {}, at ? "to" : "from", h("input", { type: dates ? "datetime-local" : "number", step: dates ? 1 : "any", value, placeholder, onchange }));
  });
}

function categoryInputs(rule, { categories }, apply) {
  if (categories.length > MOST_BOXES) {
    return h("label.row", {}, "contains", h("input", { value: rule.contains ?? "", oninput: (event) => apply({ contains: event.target.value }) }));
  }
  const all = [...categories, NONE];
  const onchange = () => apply({ among: boxes.some((box) => box.checked) ? all.filter((_, at) => boxes[at].checked) : undefined });
  const boxes = all.map((text) => h("input", { type: "checkbox", checked: rule.among?.includes(text), onchange }));
  return all.map((text, at) => h("label.row", {}, boxes[at], text));
}

export function editFilters(model, root) {
  const rules = model.filters.map((rule) => ({ ...rule })), list = h(".rules"), titles = new Map(model.fields.columns);
  const decided = (rule) => rule.tag || rule.among || rule.contains || rule.low != null || rule.high != null;
  const apply = () => model.filter(rules.filter(decided)).catch(model.complain);

  async function show(rule) {
    const change = (values) => (Object.assign(rule, values), apply());
    const column = rule.column && (await model.call("colouring", { column: rule.column }));
    const inputs = column && (column.range ? rangeInputs : categoryInputs)(rule, column, change);
    const remove = button("Remove", "Remove this filter", () => (rules.splice(rules.indexOf(rule), 1), row.remove(), apply()));
    const row = h(".row", {}, h("b", {}, rule.tag ? `Tagged ${rule.tag}` : titles.get(rule.column)), h(".row.wrap.grow", {}, inputs), remove);
    list.append(row);
  }

  const choices = [...model.fields.columns.map(([column, title]) => [{ column }, title]), ...model.state.tags.map((tag) => [{ tag }, `Tag: ${tag}`])];
  const adder = select("Add a filter", [["", "Add a filter…"], ...choices.map(([, title], at) => [at, title])], "", (at) => {
    rules.push({ ...choices[at][0] });
    adder.value = "";
    show(rules.at(-1)).then(apply, model.complain);
  });
  rules.forEach((rule) => show(rule).catch(model.complain));
  dialog(root, "Filters", h("p.faint", {}, "Items that fail a filter are hidden, and cannot be selected."), list, adder);
}

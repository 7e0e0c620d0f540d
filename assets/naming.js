// The name field, the labels on the number keys, and the other things that can be done to the selection.

import { compare } from "./card.js";
import { button, counted, fill, h, swatch } from "./dom.js";
import { editTags } from "./labels.js";

const KEYS = 9;

export class Naming {
  field = h("input.name.grow", { maxLength: 200, autocomplete: "off", spellcheck: false, "aria-label": "Name" });
  #chips = h(".chips.row.wrap");
  actions = h(".actions.row.wrap");

  constructor(model, gallery, root, inspect) {
    Object.assign(this, { model, gallery, root, inspect });
    const form = h("form.row", { onsubmit: (event) => (event.preventDefault(), this.submit()) }, this.field, h("button.primary", {}, "Name"));
    this.element = h(".naming.writes", {}, form, this.#chips);
    this.field.oninput = () => this.#drawChips();
    model.on("state selection picks fields", () => this.#draw());
    // With the field in focus a name can start with a digit; out of it, one key names one item.
    model.on("selection picks", () => (model.picks.size ? this.field.blur() : this.focus()));
  }

  focus() {
    if (!this.root.querySelector("dialog") && !document.activeElement?.matches("select, [type=range]")) this.field.focus({ preventScroll: true });
  }

  /** The label that a number key stands for. */
  keyed = (key) => (/^[1-9]$/.test(key) ? this.model.state.names[key - 1]?.text : undefined);

  get #suggested() {
    const { model } = this, [id, ...others] = model.selected;
    return !model.picks.size && !others.length && model.clusters.get(id)?.left ? model.state.hints[id]?.name : undefined;
  }

  get #matches() {
    const typed = this.field.value.trim().toLowerCase(), { names } = this.model.state;
    return this.keyed(typed) ? [names[typed - 1]] : names.filter(({ text }) => text.toLowerCase().includes(typed));
  }

  /** Fills in the first label that matches what has been typed. Returns whether that changed anything. */
  complete() {
    const text = this.field.value && this.#matches[0]?.text;
    if (!text || text === this.field.value) return false;
    this.field.value = text;
    this.#drawChips();
    return true;
  }

  submit() {
    const typed = this.field.value.trim().normalize("NFC"), exists = this.model.state.names.some(({ text }) => text === typed);
    const text = (exists ? typed : (this.keyed(typed) ?? typed)) || this.#suggested;
    if (text) this.name(text);
    else this.#next();
  }

  /** Null removes the label, and stays put. */
  name(text) {
    const { model } = this;
    if (model.readOnly) return;
    this.field.value = "";
    model.label(model.target, text, !model.picks.size);
    if (text !== null) this.#next();
  }

  #next() {
    const { model } = this, next = model.picks.size || model.loose ? undefined : model.nextUnnamed();
    if (model.picks.size) this.gallery.advance();
    else if (next !== undefined) model.select([next]);
  }

  #drawChips() {
    const { names } = this.model.state;
    const chips = this.#matches.slice(0, KEYS).map((name) => {
      const key = names.indexOf(name) + 1, content = [key <= KEYS && h("kbd", {}, key), swatch(name.colour), h("span.clip", {}, name.text)];
      return button(content, name.text, () => this.name(name.text), { className: "row" });
    });
    fill(this.#chips, names.length ? chips : h("span.faint", {}, "Each name you give gets a number key."));
  }

  #draw() {
    const { model } = this, { target, selected, picks } = model;
    const what = picks.size ? counted(picks.size, "picked item") : selected.length === 1 ? "this cluster" : `these ${counted(target.length)}`;
    const whole = !picks.size && selected.length === 1, several = !picks.size && selected.length > 1;
    const aside = target.length > 0 && target.every((number) => model.state.aside[number]);
    const writes = { className: "writes", disabled: !target.length };
    const act = (text, title, op, detail) => button(text, title, () => model.act(op, detail, target), writes);
    this.field.placeholder = this.#suggested ? `Enter accepts “${this.#suggested}”, or type a name` : `Name ${what}, then Enter`;
    this.#drawChips();
    fill(
      this.actions,
      whole && act("Split", "Part this cluster in two", "split"),
      whole && model.fields.timed && act("Split by timing", "Part this cluster into regular trains of pulses", "timing"),
      several && [button("Compare", "Show the cards side by side", () => compare(model, this.root, this.inspect)), act("Merge", "Make these one cluster", "merge")],
      !whole && !several && act("New cluster", "Make a cluster of these items", "separate"),
      act(aside ? "Bring back" : "Set aside", "Items that are set aside keep their labels, and are left out when you re-cluster", "aside", { on: !aside }),
      button("Tag or note", "Add tags, or write a note", () => editTags(model, this.root, target), writes),
      button("Clear name", "Remove the label (Delete)", () => this.name(null), writes),
    );
  }
}

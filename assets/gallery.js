// The selection's members, as thumbnails or as a table's rows, and picking single items among them.

import { button, counted, fill, h, oneAtATime, select, short } from "./dom.js";

const PAGE = 120;

export class Gallery {
  /** The members as shown, the place of the keyboard's cursor in them (-1: none), and where a range starts. */
  order = new Int32Array();
  cursor = -1;
  #anchor = 0;
  #first = 0;
  #cells = [];
  #reversed = false;
  #bar = h(".row.bar");
  #grid = h(".grid", { role: "listbox", "aria-label": "Members", "aria-multiselectable": true });

  constructor(model, inspect) {
    Object.assign(this, { model, inspect, element: h(".gallery", {}, this.#bar, this.#grid) });
    this.#grid.onscroll = () => this.#grid.scrollTop + 2 * this.#grid.clientHeight > this.#grid.scrollHeight && this.#extend();
    model.on("selection", () => this.#load().catch(model.complain));
    model.on("view", () => this.#showFrom(this.#first));
    model.on("state picks", () => this.#mark());
    model.on("picks", () => (model.picks.size || (this.cursor = -1), this.#drawBar()));
    model.on("layout", () => this.#drawBar());
    model.on("reveal", (number) => this.moveTo(this.order.indexOf(number)));
  }

  #load() {
    Object.assign(this, { order: new Int32Array(), cursor: -1 });
    this.#grid.classList.add("stale");
    this.#drawBar();
    return this.#rank();
  }

  #rank = oneAtATime(async () => {
    const { group } = this.model, ranked = (await this.model.about("members")) ?? group;
    if (group !== this.model.group) return;
    this.order = this.#reversed ? ranked.reverse() : ranked;
    this.#grid.classList.remove("stale");
    this.#showFrom(0);
  });

  #drawBar() {
    const { model } = this, { pictures, views } = model.layout;
    const reorder = (value) => ((this.#reversed = value === "least"), model.select(model.selected, model.loose));
    const review = (view) => ((model.view = Number(view)), model.emit("view"));
    fill(
      this.#bar,
      select("Order", [["most", "Most typical first"], ["least", "Least typical first"]], this.#reversed ? "least" : "most", reorder),
      views.length > 1 && select("Picture", views.map((view) => [view, pictures[view]]), model.view, review),
      h("span.faint.grow.clip.end", {}, model.picks.size ? `${counted(model.picks.size)} picked` : "Click to pick"),
      button("Detail", "Open the picked or the first item (Space, or double-click)", () => this.open()),
    );
  }

  #showFrom(first) {
    this.#first = first;
    this.#cells = [];
    this.#grid.classList.toggle("rows", !this.model.layout.pictures.length);
    fill(this.#grid, first > 0 && button("Earlier", "Back to the first members", () => this.#showFrom(0))).scrollTop = 0;
    this.#extend();
  }

  #extend() {
    const { model } = this, from = this.#first + this.#cells.length, numbers = this.order.subarray(from, from + PAGE);
    const cells = Array.from(numbers, (number, offset) => {
      const onclick = (event) => this.moveTo(from + offset, event.shiftKey, event.ctrlKey || event.metaKey);
      const picture = model.layout.pictures.length > 0 && model.thumbnail(number, model.view);
      return h(".cell", { onclick, ondblclick: () => this.inspect(number), role: "option", "data-item": number }, picture);
    });
    this.#cells.push(...cells);
    this.#grid.append(...cells);
    this.#mark();
    if (cells.length) model.call("rows", { items: [...numbers] }).then((rows) => this.#describe(cells, rows), model.complain);
  }

  #describe(cells, { names, index, columns, cells: values }) {
    cells.forEach((cell, at) => (cell.title = names[at]));
    if (this.model.layout.pictures.length || !cells[0].isConnected) return;
    const texts = (row) => row.map((value) => h("span.clip", { title: value ?? "" }, Number.isInteger(value) ? value : short(value, value / 100)));
    cells.forEach((cell, at) => fill(cell, texts([index[at], ...values[at]])));
    if (cells[0] === this.#cells[0]) cells[0].before(h(".heads.faint", {}, texts(["Row", ...columns])));
  }

  #mark() {
    const { picks, names, state } = this.model;
    for (const cell of this.#cells) {
      const number = Number(cell.dataset.item);
      cell.ariaSelected = picks.has(number);
      cell.style.setProperty("--own", names[state.label[number]]?.colour ?? "transparent");
    }
  }

  /** How far the cursor moves for one row. */
  get across() {
    return Math.max(1, this.#cells.findIndex((cell) => cell.offsetTop > this.#cells[0].offsetTop));
  }

  /** Picks the member at a place. `extend` picks the range up to it, and `toggle` adds it or takes it out. */
  moveTo(place, extend = false, toggle = false) {
    if (!this.order.length) return;
    const at = Math.min(Math.max(place, 0), this.order.length - 1), { picks } = this.model, number = this.order[at];
    if (!extend || this.cursor < 0) this.#anchor = at;
    this.cursor = at;
    if (at < this.#first || at > this.#first + this.#cells.length + PAGE) this.#showFrom(Math.max(0, at - PAGE / 2));
    if (at + PAGE / 4 >= this.#first + this.#cells.length) this.#extend();
    if (toggle) this.model.pick(picks.delete(number) ? picks : picks.add(number));
    else this.model.pick(this.order.subarray(Math.min(at, this.#anchor), Math.max(at, this.#anchor) + 1));
    this.#cells[at - this.#first]?.scrollIntoView({ block: "nearest" });
  }

  /** After naming the picks: on to the member that follows them. */
  advance() {
    this.moveTo(Math.max(this.cursor, this.#anchor) + 1);
  }

  open() {
    if (this.order.length) this.inspect(this.order[Math.max(this.cursor, 0)]);
  }
}

// One item under review, beside the classes that it may be of and their nearest labelled examples.

import { button, fill, h, latestOnly, short, swatch } from "./dom.js";
import { pictureFigure } from "./figures.js";
import { GREY, thumbnails } from "./pictures.js";

export const KEYS = 9;
/** An item's own file is read only if it stays in view this long. */
const SHARPEN_MS = 120;

export function nameTag(queue, text) {
  const at = queue.names.findIndex((name) => name.text === text);
  return [at >= 0 && at < KEYS && h("kbd", {}, at + 1), swatch(queue.names[at]?.colour ?? GREY), h("span.clip", {}, text)];
}

export class ItemView {
  #title = h("h2.clip");
  #verdict = h(".verdict.row");
  #pictures = h(".pictures");
  #classes = h(".classes");
  #latest = latestOnly();
  #drawn = {};
  element = h(".judging", {}, h(".item", {}, this.#title, this.#verdict, this.#pictures), this.#classes);

  constructor(queue) {
    Object.assign(this, { queue, thumbnail: thumbnails(queue.call) });
  }

  /** An item's two most telling pictures, small. */
  faces = (number) => this.queue.about.views.slice(0, 2).map((view) => this.thumbnail(number, view));

  draw(entry) {
    const before = this.#drawn;
    if (entry === before) return;
    this.#drawn = entry;
    this.element.dataset.item = entry.number;
    this.element.dataset.views = Math.min(this.queue.about.pictures.length, 2);
    fill(this.#verdict, this.#says(entry));
    const hint = h("p.faint.hint", {}, "Type a name for this item and press Enter. Each name gets a number key, and its examples appear here.");
    fill(this.#classes, entry.candidates.length ? entry.candidates.map((candidate) => this.#candidate(candidate)) : hint);
    if (entry.number !== before.number) this.#show(entry.number);
  }

  #says({ label, predicted, unknown, candidates }) {
    const given = label !== null && [h("span.faint", {}, "Labelled"), nameTag(this.queue, label)];
    if (unknown) return [given, h("span.alarm", {}, "Unlike any class so far")];
    if (predicted === null) return [given, h("span.faint", {}, this.queue.name === "audit" ? "Predictions are hidden in an audit." : "No prediction yet")];
    return [given, h("span.faint", {}, "Predicted"), nameTag(this.queue, predicted), h("span.faint", {}, "·"), h("kbd", {}, "Enter"), h("span.faint", {}, "accepts it")];
  }

  #candidate({ name, chance, examples }) {
    const odds = chance !== null && h("span.chance", { style: `--share:${chance * 100}%` }, `${Math.min(99, Math.round(chance * 100))}%`);
    const choose = button([nameTag(this.queue, name), odds], `Name it ${name}`, () => this.queue.answer(name), { className: "row" });
    const shown = this.queue.about.pictures.length ? examples.map((number) => h(".example", {}, this.faces(number))) : this.#table(examples);
    return h(".candidate", {}, choose, h(".examples", {}, shown));
  }

  /** A table's rows, or with `down` one row's columns. */
  #table(items, down = false) {
    const table = h("table"), cell = (value) => h("td.clip", {}, Number.isInteger(value) ? value : short(value, value / 1000));
    const draw = ({ columns, cells }) => {
      const heads = columns.map((name) => h("th.clip", { title: name }, name));
      fill(table, down ? heads.map((head, at) => h("tr", {}, head, cell(cells[0][at]))) : [heads, ...cells.map((row) => row.map(cell))].map((row) => h("tr", {}, row)));
    };
    if (items.length) this.queue.call("rows", { items }).then(draw, () => {});
    return table;
  }

  #show(number) {
    const { call, about } = this.queue, items = [number];
    const rough = about.pictures.map((name, view) => h("figure", {}, h("figcaption.clip", {}, name), h(".y"), h(".plot", {}, this.thumbnail(number, view)), h(".x")));
    this.#title.textContent = "\u00a0";
    fill(this.#pictures, rough.length ? rough : this.#table(items, true)).dataset.count = rough.length;
    const described = async () => {
      await new Promise((later) => setTimeout(later, SHARPEN_MS));
      return this.#drawn.number === number && Promise.all([call("rows", { items }), rough.length && call("card", { items })]);
    };
    this.#latest(described()).then(([{ names }, card]) => {
      // A file's name may give its class away.
      this.#title.textContent = this.queue.name === "audit" ? `Item ${number}` : names[0];
      if (card) fill(this.#pictures, card.pictures.map(pictureFigure));
    }, () => {});
  }
}

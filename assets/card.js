// A group's card: its centre item, its members' spread, and what sets it apart.

import { packed } from "./api.js";
import { composition } from "./clusters.js";
import { counted, dialog, fill, h, oneAtATime, swatch, thousands } from "./dom.js";
import { histogramFigure, pictureFigure, spreadFigure } from "./figures.js";

const MOST_COMPARED = 6;

function body(card, inspect) {
  const pictures = card.pictures.filter(({ shades }) => shades.some(Boolean)).map(pictureFigure);
  for (const picture of pictures) Object.assign(picture, { className: "opens", onclick: () => inspect(card.centre) });
  const figures = [...pictures, ...card.spreads.map(spreadFigure), ...card.histograms.map(histogramFigure)];
  const facts = [...card.facts, ...(card.tags.length ? [["Tags", card.tags.map(([tag, count]) => `${tag} (${thousands(count)})`).join(", ")]] : [])];
  return [
    h(".figures", { "data-count": figures.length }, figures),
    card.apart.length ? h("ul.apart", {}, card.apart.map((text) => h("li", {}, text))) : h("p.faint", {}, "No metadata or measured quantity sets these apart."),
    h("p.facts", {}, facts.map(([name, value]) => h("span", {}, h("span.faint", {}, `${name} `), value))),
  ];
}

function heading(title, colour, numbers, remark) {
  return h(".row", {}, colour && swatch(colour), h("h2.clip", { title }, title), h("span.faint.nowrap", {}, counted(numbers.length), remark));
}

export function cardPanel(model, inspect) {
  const head = h("header"), content = h(".content"), element = h(".card", {}, head, content);

  model.on("state selection", () => {
    const one = model.selected.length === 1 && model.clusters.get(model.selected[0]), summary = model.summary(model.group);
    const title = one ? one.title : (model.loose?.title ?? counted(model.selected.length, "cluster"));
    const remark = [one?.name && one.id >= 0 && `, cluster ${one.id}`, model.passing && ", filtered"];
    const note = summary.name?.note && h("p.faint.clip", { title: summary.name.note }, summary.name.note);
    element.style.setProperty("--own", one ? one.colour : "var(--accent)");
    fill(head, heading(title, one && one.colour, model.group, remark), composition(summary), note);
  });

  const fetchCard = oneAtATime(async () => {
    const { group } = model, card = await model.about("card");
    if (group !== model.group) return;
    content.classList.remove("stale");
    fill(content, card ? body(card, inspect) : h("p.faint", {}, "No item here passes the filters."));
  });
  const load = () => (content.classList.add("stale"), fetchCard().catch(model.complain));
  model.on("selection", load);
  model.on("said", ({ op }) => op === "tag" && load());
  return element;
}

/** The selected clusters' cards, side by side. */
export function compare(model, root, inspect) {
  const cards = model.selected.slice(0, MOST_COMPARED).map((id) => {
    const cluster = model.clusters.get(id), content = h(".content"), members = h(".members");
    const items = packed(cluster.numbers), show = (number) => Object.assign(model.thumbnail(number, model.view), { onclick: () => inspect(number) });
    model.call("card", { items }).then((card) => fill(content, body(card, inspect)), model.complain);
    if (model.layout.pictures.length) model.call("members", { items }).then((ranked) => fill(members, Array.from(ranked.subarray(0, 14), show)), model.complain);
    return h(".card", { style: `--own:${cluster.colour}` }, h("header", {}, heading(cluster.title, cluster.colour, cluster.numbers), composition(cluster)), members, content);
  });
  dialog(root, "Side by side", h(".compared", {}, cards));
}

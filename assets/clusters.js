// The list of clusters, with what is left to name and the coarse-to-fine control.

import { button, counted, fill, h, swatch, thousands } from "./dom.js";
import { ABSENT, ASIDE } from "./model.js";

const MOST_ROWS = 400;

/** A bar of the labels among some items. */
export function composition({ shares, left }) {
  const parts = shares.slice(0, 12).map(({ name, count }) => h("span", { style: `flex:${count}; background:${name.colour}`, title: `${name.text}: ${thousands(count)}` }));
  return h(".composition", {}, parts, h("span", { style: `flex:${left}` }));
}

function onward() {
  const link = (page) => h("a", { href: `${page.toLowerCase()}${location.search}`, title: `Go to ${page}` }, page);
  return h("p.faint", {}, "Next: ", h("span.writes", {}, "check in ", link("Identify"), ", or "), link("Export"));
}

export function clusterPanel(model, recluster) {
  const progress = h(".progress"), list = h(".clusters", { role: "listbox", "aria-label": "Clusters" }), extra = h(".row.writes");
  const count = h("b");
  const slider = h("input.grow", { type: "range", "aria-label": "Number of clusters", title: "Fewer or more clusters ([ and ]). Labels stay." });
  slider.oninput = () => (count.textContent = counted(slider.valueAsNumber, "cluster"));
  slider.onchange = () => model.act("level", { level: slider.valueAsNumber });

  function row(cluster) {
    const { id, title, colour, centre, numbers, left } = cluster, hint = model.state.hints[id];
    const onclick = (event) => (event.shiftKey || event.ctrlKey || event.metaKey ? model.toggle(id) : model.select([id]));
    const remark = hint && !hint.name ? h("span.alarm", {}, "mixed") : hint && left && !cluster.name ? h("span.clip", {}, `${hint.name}?`) : left && left < numbers.length ? `${thousands(left)} left` : null;
    return h(
      ".cluster.row",
      { onclick, title, role: "option", "data-id": id, "aria-selected": model.selected.includes(id) },
      model.layout.pictures.length > 0 && model.thumbnail(centre, model.view),
      h(".grow", {}, h(".row", {}, swatch(colour), h(cluster.name ? "b.clip" : "span.clip", {}, title)), h(".row.faint.between", {}, h("span", {}, thousands(numbers.length)), remark), composition(cluster)),
    );
  }

  function drawList() {
    const at = model.listed.findIndex(({ id }) => id === model.selected[0]), first = at < MOST_ROWS ? 0 : at - MOST_ROWS / 2;
    const rows = model.listed.filter(({ id }, index) => id < 0 || (index >= first && index < first + MOST_ROWS));
    const more = model.listed.length - rows.length;
    fill(list, rows.map(row), more > 0 && h("p.faint", {}, `${counted(more, "cluster")} more: use the map or ↓.`));
  }

  model.on("state view", () => {
    const left = model.listed.reduce((sum, cluster) => sum + (cluster.id === ASIDE ? 0 : cluster.left), 0);
    const [fewest, most] = model.layout.levels, aside = model.clusters.get(ASIDE)?.numbers;
    const stale = model.clusters.has(ABSENT) || aside?.some((number) => model.state.cluster[number] !== ABSENT);
    const bar = h("progress", { max: model.total, value: model.total - left });
    fill(progress, h("b", {}, left ? `${thousands(left)} of ${thousands(model.total)} left to name` : "Every item is named"), bar, !left && onward());
    if (!model.outbox.pending.length) Object.assign(slider, { min: fewest, max: most, value: model.state.level, disabled: fewest === most });
    count.textContent = counted(model.listed.filter(({ id }) => id >= 0).length, "cluster");
    fill(extra, stale && button("Re-cluster", "Analyse again, without what is set aside. Labels stay.", recluster, { className: "primary grow" }));
    drawList();
  });
  model.on("selection", () => {
    if (model.listed.length > MOST_ROWS) drawList();
    for (const each of list.querySelectorAll(".cluster")) each.ariaSelected = model.selected.includes(Number(each.dataset.id));
    list.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest" });
  });
  return h("section.left", {}, progress, list, h(".level", {}, count, h(".row.faint.writes", {}, "Coarse", slider, "Fine"), extra));
}

// What the Explore page is showing: a run, its labels, and what is selected. Arrays are indexed by item number.
//
// Events: "layout" (another run), "state" (labels or clusters), "selection", "picks", "view", "saving" and "said".

import { bit, connect, packed } from "./api.js";
import { latestOnly } from "./dom.js";
import { Outbox } from "./outbox.js";
import { GREY, thumbnails } from "./pictures.js";

/** Groups that are listed beside the clusters. */
export const NOISE = -1, ABSENT = -2, ASIDE = -3;
const SPECIAL = { [NOISE]: "In no cluster", [ABSENT]: "Not in this run", [ASIDE]: "Set aside" };
const BY_GROUP = 0, BY_EXPERT = 2;
const NOBODY = new Int32Array();

export class Model extends EventTarget {
  /** The selected clusters' ids, or else the `loose` items of a lasso or a label. */
  selected = [];
  loose = null;
  /** The selection's items that pass the filters, ascending. */
  group = NOBODY;
  /** Single items within the selection. */
  picks = new Set();
  filters = [];
  passing = null;
  view = null;
  fields = { columns: [], timed: false };
  #actions = 0;
  #latestState = latestOnly();
  #latestFilter = latestOnly();

  constructor(uid, signal) {
    super();
    this.signal = signal;
    this.request = connect(uid);
    this.thumbnail = thumbnails(this.request);
    this.outbox = new Outbox(uid, this.request, signal, () => {
      this.emit("saving");
      if (this.state && !this.outbox.pending.length) this.refresh().catch(() => {});
    });
  }

  on = (names, listener) => names.split(" ").forEach((name) => this.addEventListener(name, (event) => listener(event.detail), { signal: this.signal }));
  emit = (name, detail) => this.dispatchEvent(new CustomEvent(name, { detail }));
  call = (route, body) => this.request(route, { run: this.layout.run, ...body });
  complain = (error) => this.emit("said", { error: error.message });

  async open(run, cluster) {
    const layout = await this.request("layout", { run });
    const state = await this.request("state", { run: layout.run });
    this.view ??= layout.views[0];
    Object.assign(this, { layout, state, selected: [], loose: null, passing: null });
    this.#regroup();
    this.emit("layout");
    this.emit("state");
    this.select([this.clusters.has(cluster) ? cluster : (this.nextUnnamed() ?? this.listed[0].id)]);
    this.#loadFields().catch(this.complain);
  }

  async #loadFields() {
    this.fields = await this.call("fields");
    this.emit("fields");
    if (this.filters.length) await this.filter(this.filters);
  }

  /** Takes the server's word for everything, unless more has been done here since asking. */
  async refresh() {
    const actions = this.#actions, run = this.layout.run;
    const state = await this.#latestState(this.call("state"));
    if (actions !== this.#actions || run !== this.layout.run || this.outbox.pending.length) return;
    const first = this.group[0];
    this.state = state;
    this.#regroup();
    this.emit("state");
    if (this.loose) return;
    const kept = this.selected.filter((id) => this.clusters.has(id));
    const ids = kept.length ? kept : [this.clusters.has(state.cluster[first]) ? state.cluster[first] : this.listed[0].id];
    const group = this.#gather(ids);
    if (`${ids}` !== `${this.selected}` || group.length !== this.group.length || group.some((n, at) => n !== this.group[at])) this.select(ids);
  }

  groupOf = (number) => (this.state.aside[number] ? ASIDE : this.state.cluster[number]);
  shown = (number) => !this.passing || bit(this.passing, number);
  /** Items added since the filter was worked out have no bit in it, and so do not pass. */
  where = (test) => this.#everything().filter((number) => this.shown(number) && test(number));
  #everything() {
    const { current } = this.state, numbers = new Int32Array(current.length);
    let count = 0;
    for (let number = 0; number < current.length; number++) if (current[number]) numbers[count++] = number;
    return numbers.subarray(0, count);
  }

  #regroup() {
    const everything = this.#everything(), sizes = new Int32Array(2 ** 15 - ASIDE), members = [];
    for (const number of everything) sizes[this.groupOf(number) - ASIDE]++;
    sizes.forEach((size, slot) => size && (members[slot] = new Int32Array(size)));
    for (let at = everything.length; at--; ) {
      const slot = this.groupOf(everything[at]) - ASIDE;
      members[slot][--sizes[slot]] = everything[at];
    }
    const all = members.flatMap((numbers, slot) => [{ id: slot + ASIDE, numbers, centre: this.state.centres[slot + ASIDE] ?? numbers[0] }]);
    this.listed = [...all.filter(({ id }) => id >= 0), ...all.filter(({ id }) => id < 0).reverse()];
    this.clusters = new Map(this.listed.map((cluster) => [cluster.id, cluster]));
    this.total = everything.length;
    this.#tally();
  }

  /** Gives each cluster its `shares` of labels, the count `left`, a `title` and a `colour`. */
  #tally() {
    const { palette } = this.layout;
    this.names = [];
    for (const name of this.state.names) this.names[name.code] = name;
    // An unnamed cluster never borrows a label's colour while there is another.
    const free = palette.filter((colour) => !this.state.names.some((name) => name.colour === colour));
    for (const cluster of this.listed) {
      Object.assign(cluster, this.summary(cluster.numbers));
      const own = palette[cluster.id % palette.length];
      cluster.title = cluster.id < 0 ? SPECIAL[cluster.id] : (cluster.name?.text ?? `Cluster ${cluster.id}`);
      cluster.colour = cluster.id < 0 ? GREY : (cluster.name?.colour ?? (free.includes(own) ? own : (free.at(-1 - (cluster.id % free.length)) ?? own)));
    }
  }

  /** `name` is the label that most of the items have, if there is one. */
  summary(numbers) {
    const counts = new Int32Array(this.names.length + 1), { label } = this.state;
    for (let at = 0; at < numbers.length; at++) counts[label[numbers[at]] + 1]++;
    const shares = this.state.names.map((name) => ({ name, count: counts[name.code + 1] })).filter((share) => share.count);
    shares.sort((a, b) => b.count - a.count);
    return { shares, left: counts[0], name: shares[0]?.count * 2 > numbers.length ? shares[0].name : null };
  }

  #gather(ids) {
    const wanted = new Set(ids);
    return ids.length === 1 ? this.clusters.get(ids[0]).numbers.filter(this.shown) : this.where((number) => wanted.has(this.groupOf(number)));
  }

  select(ids, loose = null) {
    Object.assign(this, { selected: ids, loose, picks: new Set() });
    this.group = loose ? loose.numbers.filter(this.shown) : this.#gather(ids);
    this.emit("selection");
  }

  /** Adds a cluster to the selection, or takes it out. */
  toggle(id) {
    const others = this.selected.filter((each) => each !== id);
    this.select(others.length === this.selected.length ? [...others, id] : others.length ? others : [id]);
  }

  pick(numbers) {
    this.picks = new Set(numbers);
    this.emit("picks");
  }

  /** What a name or any other action would apply to. */
  get target() {
    return this.picks.size ? Int32Array.from(this.picks) : this.group;
  }

  nextUnnamed() {
    const at = this.listed.findIndex(({ id }) => id === this.selected.at(-1));
    const unnamed = ({ id, left, numbers }) => id !== ASIDE && left && numbers.some((n) => this.state.label[n] < 0 && this.shown(n));
    return [...this.listed.slice(at + 1), ...this.listed.slice(0, Math.max(at, 0))].find(unnamed)?.id;
  }

  async filter(filters) {
    this.passing = await this.#latestFilter(filters.length ? this.call("passing", { filters }) : Promise.resolve(null));
    this.filters = filters;
    this.emit("state");
    this.select(this.selected, this.loose);
  }

  /** Saves an action, on the items `numbers` if it concerns any, and reports how it went. */
  async act(op, detail = {}, numbers = null) {
    this.#actions++;
    const said = await this.outbox.push({ op, run: this.layout.run, ...detail, ...(numbers && { items: packed(numbers) }) });
    this.emit("said", { ...said, op, overwrite: said.kept && (() => this.label(numbers, detail.name, true, true)) });
    return said;
  }

  /** Shows the name at once. The server's answer then replaces this guess. */
  label(numbers, text, group, overwrite = false) {
    if (!numbers.length) return;
    const { label, origin, names } = this.state;
    let name = names.find((each) => each.text === text);
    if (text !== null && !name) {
      const colour = this.layout.palette.find((each) => !names.some((other) => other.colour === each)) ?? GREY;
      names.push((name = { text, colour, note: "", code: this.names.length }));
    }
    for (const number of numbers) {
      if (group && !overwrite && origin[number] > BY_GROUP) continue;
      label[number] = name ? name.code : -1;
      origin[number] = name ? (group ? BY_GROUP : BY_EXPERT) : -1;
    }
    this.act("label", { name: text, group, overwrite }, numbers);
    this.#tally();
    this.emit("state");
  }
}

// What the Explore page is showing: a run, its labels, and what is selected. Arrays are indexed by item number.
//
// Events: "layout" (another run), "state" (labels or clusters), "selection", "picks", "view", "saving" and "said".

import { bit, connect, packed } from "./api.js";
import { latestOnly, oneAtATime, painted } from "./dom.js";
import { among, countCodes, groupBy, keep, same, whereSet } from "./numbers.js";
import { Outbox } from "./outbox.js";
import { GREY, thumbnails } from "./pictures.js";

/** Groups that are listed beside the clusters. */
export const NOISE = -1, ABSENT = -2, ASIDE = -3;
const SPECIAL = { [NOISE]: "In no cluster", [ABSENT]: "Not in this run", [ASIDE]: "Set aside" };
const BY_GROUP = 0, BY_EXPERT = 2;
/** While a person names single items, which shows at once anyway, the server's word is asked for no more often than this. */
const CONFIRM_MS = 500;
const MANY = 20_000;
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
  /** Whether anything was done here that `state` does not yet have the server's word on. */
  unconfirmed = false;
  /** The arrays as the server last gave them. In `state`, `label` and `origin` are copies that take guesses. */
  #saved = {};
  #actions = 0;
  #refreshed = 0;
  #timer;
  #latestFilter = latestOnly();

  /** `data` holds the dataset's `uid`, the `author`'s name, and `readOnly`. */
  constructor(data, signal) {
    super();
    Object.assign(this, { signal, readOnly: data.readOnly, request: connect(data.uid) });
    this.thumbnail = thumbnails(this.request);
    this.outbox = new Outbox(data, this.request, signal, () => {
      this.emit("saving");
      clearTimeout(this.#timer);
      if (!this.state || this.outbox.pending.length) return;
      this.#timer = setTimeout(() => this.refresh().catch(() => {}), this.#refreshed + CONFIRM_MS - performance.now());
    });
  }

  on = (names, listener) => names.split(" ").forEach((name) => this.addEventListener(name, (event) => listener(event.detail), { signal: this.signal }));
  emit = (name, detail) => this.dispatchEvent(new CustomEvent(name, { detail }));
  call = (route, body) => this.request(route, { run: this.layout.run, ...body });
  complain = (error) => this.emit("said", { error: error.message });

  async open(run, cluster) {
    const [layout, reply] = await Promise.all([this.request("layout", { run }), this.request("state", { run })]);
    if (reply.run !== layout.run) return this.open(layout.run, cluster);
    this.view ??= layout.views[0];
    Object.assign(this, { layout, selected: [], loose: null, passing: null });
    this.#take(reply);
    this.emit("layout");
    this.emit("state");
    this.select([this.clusters.has(cluster) ? cluster : (this.nextUnnamed() ?? this.listed[0].id)]);
    this.#loadFields().catch(this.complain);
  }

  /** Opens a run, and makes it the one that opens from now on. */
  async choose(run) {
    if (!this.readOnly) await this.request("pick", { run });
    await this.open(run);
  }

  async #loadFields() {
    this.fields = await this.call("fields");
    this.emit("fields");
    if (this.filters.length) await this.filter(this.filters);
  }

  /** Takes the server's word for everything, unless more has been done here since asking. */
  refresh = oneAtATime(async () => {
    const actions = this.#actions, since = this.state.mark;
    this.#refreshed = performance.now();
    const reply = await this.call("state", { since });
    if (actions !== this.#actions || since !== this.state.mark || this.outbox.pending.length) return;
    const first = this.group[0], regrouped = this.#take(reply);
    this.emit("state");
    if (this.loose || !regrouped) return;
    const kept = this.selected.filter((id) => this.clusters.has(id)), home = this.state.cluster[first];
    const ids = kept.length ? kept : [this.clusters.has(home) ? home : this.listed[0].id];
    if (`${ids}` !== `${this.selected}` || !same(this.#gather(ids), this.group)) this.select(ids);
  });

  /** Applies a reply of the `state` route. Returns whether the groups' members may have changed. */
  #take({ at, changed, ...rest }) {
    for (const [name, values] of Object.entries(changed)) {
      if (!at) this.#saved[name] = values;
      else for (let place = 0, saved = this.#saved[name]; place < at.length; place++) saved[at[place]] = values[place];
    }
    this.state = { ...this.state, ...rest, ...this.#saved, label: this.#saved.label.slice(), origin: this.#saved.origin.slice() };
    this.unconfirmed = false;
    const regrouped = ["cluster", "aside", "current"].some((name) => name in changed);
    if (regrouped) this.#regroup("current" in changed);
    this.#tally();
    return regrouped;
  }

  groupOf = (number) => this.groups[number];
  /** Items added since the filter was worked out have no bit in it, and so do not pass. */
  shown = (number) => !this.passing || bit(this.passing, number);
  #allShown = (numbers) => (this.passing ? among(numbers, this.passing) : numbers);
  where = (test) => keep(this.visible, test);

  #regroup(recount) {
    const { cluster, aside, current, centres } = this.state;
    if (recount) this.visible = this.#allShown((this.everything = whereSet(current)));
    this.groups = aside.includes(1) ? cluster.map((id, number) => (aside[number] ? ASIDE : id)) : cluster;
    const all = groupBy(this.everything, this.groups).map(([id, numbers]) => ({ id, numbers, centre: centres[id] ?? numbers[0] }));
    this.listed = [...all.filter(({ id }) => id >= 0), ...all.filter(({ id }) => id < 0).reverse()];
    this.clusters = new Map(this.listed.map((each) => [each.id, each]));
    this.total = this.everything.length;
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
    const counts = countCodes(numbers, this.state.label, -1, this.names.length);
    const shares = this.state.names.map((name) => ({ name, count: counts[name.code + 1] })).filter((share) => share.count);
    shares.sort((a, b) => b.count - a.count);
    return { shares, left: counts[0], name: shares[0]?.count * 2 > numbers.length ? shares[0].name : null };
  }

  #gather(ids) {
    if (ids.length === 1) return this.#allShown(this.clusters.get(ids[0]).numbers);
    const wanted = new Uint8Array(2 ** 15 - ASIDE), { groups } = this;
    for (const id of ids) wanted[id - ASIDE] = 1;
    return this.where((number) => wanted[groups[number] - ASIDE]);
  }

  select(ids, loose = null) {
    Object.assign(this, { selected: ids, loose, picks: new Set() });
    this.group = loose ? this.#allShown(loose.numbers) : this.#gather(ids);
    this.emit("selection");
  }

  /** A route's answer about the selection, or null if it is empty or changes. Over many items that is hard work, so the map is drawn first. */
  async about(route) {
    const { group } = this;
    if (group.length > MANY) await painted();
    return group.length && group === this.group ? this.call(route, { items: packed(group) }) : null;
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
    Object.assign(this, { filters, visible: this.#allShown(this.everything) });
    this.emit("state");
    this.select(this.selected, this.loose);
  }

  /** Saves an action, on the items `numbers` if it concerns any, and reports how it went. */
  async act(op, detail = {}, numbers = null) {
    this.#actions++;
    this.unconfirmed = true;
    if (op !== "label" || detail.group) this.#refreshed = -CONFIRM_MS;
    const said = await this.outbox.push({ op, run: this.layout.run, ...detail, ...(numbers && { items: packed(numbers) }) });
    this.emit("said", { ...said, op, overwrite: said.kept && (() => this.label(numbers, detail.name, true, true)) });
    return said;
  }

  /** Shows the name at once. The server's answer then replaces this guess. */
  label(numbers, text, group, overwrite = false) {
    if (!numbers.length || this.readOnly) return;
    const { label, origin, names } = this.state;
    let name = names.find((each) => each.text === text);
    if (text !== null && !name) {
      const colour = this.layout.palette.find((each) => !names.some((other) => other.colour === each)) ?? GREY;
      names.push((name = { text, colour, note: "", code: this.names.length }));
    }
    const code = name ? name.code : -1, by = name ? (group ? BY_GROUP : BY_EXPERT) : -1;
    for (let at = 0; at < numbers.length; at++) {
      const number = numbers[at];
      if (!group || overwrite || origin[number] <= BY_GROUP) (label[number] = code), (origin[number] = by);
    }
    this.act("label", { name: text, group, overwrite }, numbers);
    this.#tally();
    this.emit("state");
  }
}

// The review queue's state. An answer moves on at once; the list behind it is chosen again when it is saved.

import { connect } from "./api.js";
import { Outbox } from "./outbox.js";

/** This many items stay in place when the list is chosen again, so that what comes next does not jump. */
const HELD = 3;
const RETRY_MS = 2000;

export class Queue {
  name = "uncertain";
  entries = [];
  names = [];
  /** The server's last reply, or null until this list's first. */
  about = null;
  said = {};
  /** Each item that was answered or skipped in this list, for going back. */
  history = [];
  #changes = 0;
  #loading = false;

  /** `onchange()` is called whenever there is something new to draw. */
  constructor(data, signal, onchange) {
    Object.assign(this, { call: connect(data.uid), signal, onchange });
    this.outbox = new Outbox(data, this.call, signal, () => (this.#load(), onchange()));
    this.#load();
  }

  get current() {
    return this.entries[0];
  }

  /** Whether more items may be on their way. */
  get busy() {
    return this.#loading || this.outbox.pending.length > 0;
  }

  get skipped() {
    return this.history.filter(({ name }) => name === null).length;
  }

  open(name) {
    Object.assign(this, { name, entries: [], about: null, history: [], said: {} });
    this.#changed();
  }

  /** Labels the current item, or with null skips it. */
  answer(name) {
    if (!this.current || (name !== null && this.outbox.readOnly)) return;
    const step = { entry: this.entries.shift(), name };
    this.history.push(step);
    if (name !== null) {
      if (!this.names.some(({ text }) => text === name)) this.names.push({ text: name });
      this.#act({ op: "label", items: [step.entry.number], name, group: false }).then(({ error }) => error && (step.name = null));
    }
    this.#changed();
  }

  /** Returns to the item before, and undoes its label. */
  back() {
    const step = this.history.pop();
    if (!step) return;
    this.entries.unshift(step.entry);
    if (step.name !== null) this.#act({ op: "undo" });
    this.#changed();
  }

  jumpTo(entry) {
    this.entries = [entry, ...this.entries.filter(({ number }) => number !== entry.number)];
    this.#changed();
  }

  drawAudit(size) {
    this.call("draw_audit", { size }).then(() => this.open("audit"), (error) => this.#say({ error: error.message }));
  }

  #act(action) {
    return this.outbox.push(action).then((said) => (this.#say(said), said));
  }

  #say(said) {
    this.said = said;
    this.onchange();
  }

  #changed() {
    this.#changes++;
    this.#load();
    this.onchange();
  }

  async #load() {
    if (this.#loading || this.outbox.pending.length || this.signal.aborted) return;
    this.#loading = true;
    const changes = this.#changes, queue = this.name, numbers = (entries) => entries.map(({ number }) => number);
    const passed = () => numbers(this.history.map(({ entry }) => entry));
    try {
      const about = await this.call("review", { queue, passed: passed(), coming: numbers(this.entries.slice(0, HELD)) });
      if (queue === this.name) this.#take(about, new Set(passed()));
    } catch (error) {
      this.#say({ error: error.message, passing: true });
      this.#changes++;
      await new Promise((again) => setTimeout(again, RETRY_MS));
    }
    this.#loading = false;
    if (changes !== this.#changes) this.#load();
    this.onchange();
  }

  /** The item in view keeps its suggestion, so that Enter never accepts a name that was not seen. */
  #take(about, passed) {
    const { current } = this, fresh = about.entries.filter(({ number }) => !passed.has(number));
    const again = fresh.find(({ number }) => number === current?.number);
    const first = current && (again?.predicted === current.predicted || !current.predicted ? (again ?? current) : current);
    this.entries = [first, ...fresh.filter((entry) => entry !== again)].filter(Boolean);
    // A name keeps its number key while the page is open, whatever order the server lists it in.
    const names = new Map([...this.names, ...about.names].map((name) => [name.text, name]));
    const live = ({ text }) => about.names.some((name) => name.text === text) || this.history.some((step) => step.name === text);
    Object.assign(this, { about, names: [...names.values()].filter(live), said: this.said.passing ? {} : this.said });
  }
}

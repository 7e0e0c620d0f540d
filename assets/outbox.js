// Actions on their way to the server. Each is kept in the browser's storage until it is acknowledged,
// so that it outlives a reload or a restart, and its key keeps it from being applied twice.

import { counted } from "./dom.js";

const RETRY_MS = 700;

export class Outbox {
  #sender = crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0");
  #count = 0;
  #answers = new Map();
  #sending = false;
  /** Whether storage had no room for one of the pending actions. */
  #unstored = false;
  /** Why the last attempt failed, if it did. */
  problem = "";

  /** Each `author` has an outbox of their own. `onchange()` is called whenever `pending` or `problem` changes. */
  constructor({ uid, author, readOnly }, call, signal, onchange) {
    Object.assign(this, { author, readOnly, call, signal, onchange, prefix: `sigsift:${uid}:${encodeURIComponent(author)}:` });
    const stored = Object.keys(localStorage).filter((name) => !readOnly && name.startsWith(this.prefix));
    this.pending = stored.sort().map((name) => JSON.parse(localStorage[name]));
    addEventListener("beforeunload", (event) => this.#unstored && event.preventDefault(), { signal });
    queueMicrotask(() => this.#send());
  }

  /** How saving is getting on, in words. */
  get status() {
    if (this.readOnly) return "Read-only";
    if (!this.problem) return this.pending.length ? "Saving…" : "All saved";
    const kept = this.#unstored ? "kept in this tab only, so leave it open" : "kept in this browser";
    return `${counted(this.pending.length, "change")} ${kept}. ${this.problem}`;
  }

  /** Once one action does not fit, no later one is stored: replayed without it, an undo would take back something else. */
  #store(action) {
    try {
      if (!this.#unstored) localStorage.setItem(this.prefix + action.key, JSON.stringify(action));
    } catch {
      this.#unstored = true;
    }
  }

  /** Queues `{op, ...}` for the `act` route. Resolves to `{text}` or `{error}`. */
  async push(action) {
    if (this.readOnly) return { error: "This SigSift is read-only, so nothing can be changed." };
    const key = `${Date.now()}-${String(this.#count++).padStart(7, "0")}-${this.#sender}`;
    this.pending.push({ ...action, key });
    this.#store(this.pending.at(-1));
    this.onchange();
    this.#send();
    return new Promise((answer) => this.#answers.set(key, answer));
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.pending.length && !(this.problem && this.signal.aborted)) {
      // The server takes one known key to mean that all before it arrived, which holds only within one tab.
      const other = this.pending.findIndex((action) => action.key.slice(-8) !== this.pending[0].key.slice(-8));
      const actions = this.pending.slice(0, Math.min(other < 0 ? Infinity : other, 200));
      try {
        const results = await this.call("act", { author: this.author, actions });
        this.pending.splice(0, actions.length);
        this.problem = "";
        this.#unstored &&= this.pending.length > 0;
        actions.forEach(({ key }, index) => {
          localStorage.removeItem(this.prefix + key);
          this.#answers.get(key)?.(results[index]);
          this.#answers.delete(key);
        });
      } catch (error) {
        this.problem = error.message;
      }
      this.onchange();
      if (this.problem) await new Promise((again) => setTimeout(again, RETRY_MS));
    }
    this.#sending = false;
  }
}

// Actions on their way to the server. Each is kept in the browser's storage until it is acknowledged,
// so that it outlives a reload or a restart, and its key keeps it from being applied twice.

const RETRY_MS = 700;

export class Outbox {
  #sender = crypto.randomUUID().slice(0, 8);
  #count = 0;
  #answers = new Map();
  #sending = false;
  /** Why the last attempt failed, if it did. */
  problem = "";

  /** `onchange()` is called whenever `pending` or `problem` changes. */
  constructor(uid, call, signal, onchange) {
    Object.assign(this, { call, signal, onchange, prefix: `sigsift:${uid}:` });
    const stored = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix));
    this.pending = stored.sort().map((name) => JSON.parse(localStorage[name]));
    queueMicrotask(() => this.#send());
  }

  /** Queues `{op, ...}` for the `act` route. Resolves to `{text}` or `{error}`. */
  push(action) {
    const key = `${Date.now()}-${String(this.#count++).padStart(7, "0")}-${this.#sender}`;
    this.pending.push({ ...action, key });
    try {
      localStorage.setItem(this.prefix + key, JSON.stringify(this.pending.at(-1)));
    } catch {
      // Storage is full: the action is still sent from memory.
    }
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
        const results = await this.call("act", { actions });
        this.pending.splice(0, actions.length);
        this.problem = "";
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

// Building elements. Text always goes in as text, never as markup.

/** `h("button.primary", {onclick, "aria-label": "..."}, "Save")`. Children may be nested; false and null are left out. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, ...children);
}

/** A button or link that was reached by keyboard hands the focus to its successor, which is known by its title. */
export function fill(element, ...children) {
  const held = element.isConnected && element.contains(document.activeElement) && element.querySelector(":is(button, a)[title]:focus-visible");
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  if (held) [...element.querySelectorAll(held.tagName)].find(({ title }) => title === held.title)?.focus({ preventScroll: true });
  return element;
}

export const button = (text, title, onclick, more = {}) => h("button", { type: "button", title, onclick, ...more }, text);
export const swatch = (colour) => h("span.swatch", { style: `background:${colour}` });

/** `options` are `[value, text]`. */
export function select(title, options, value, onchange) {
  const choices = options.map(([each, text]) => h("option", { value: each, selected: each === value }, text));
  return h("select", { title, "aria-label": title, onchange: (event) => onchange(event.target.value) }, choices);
}

/** A modal dialog inside `parent`, which is removed when it closes. */
export function dialog(parent, title, ...content) {
  const box = h("dialog", { onclose: () => box.remove(), onmousedown: (event) => event.target === box && box.close() });
  const close = button("×", "Close (Esc)", () => box.close(), { "aria-label": "Close" });
  parent.append(fill(box, h(".sheet", { tabIndex: -1, autofocus: true }, h("header", {}, h("h2", {}, title), close), content)));
  box.showModal();
  return box;
}

/** `rows` are `[keys, what they do]`. */
export const shortcuts = (parent, rows) => dialog(parent, "Shortcuts", h("table", {}, rows.map(([keys, what]) => h("tr", {}, h("td", {}, h("kbd", {}, keys)), h("td", {}, what)))));

export const thousands = new Intl.NumberFormat("en").format;
export const counted = (count, noun = "item") => `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A number with as many digits as tell it from another `span` away. */
export function short(value, span = value) {
  if (typeof value !== "number") return value ?? "";
  const size = Math.abs(value), step = Math.abs(span) || size || 1;
  if (size < step / 500) return "0";
  const digits = Math.max(2, Math.min(12, Math.ceil(Math.log10(size / step) + 2.5)));
  return size >= 1e7 || size < 1e-4 ? value.toExponential(digits - 1) : String(Number(value.toPrecision(Math.max(digits, Math.ceil(Math.log10(size))))));
}

/** `work` once in the next frame, however often it is asked for until then. */
export function eachFrame(work) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      work();
    });
  };
}

/** Resolves once the next frame is on the screen. */
export const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

/** Runs the async `work` at once; if it is under way, then once more afterwards, however often it is asked for. */
export function oneAtATime(work) {
  let running = null, next = null;
  const start = () => (running = work().finally(() => (running = null)));
  return () => next ?? (running ? (next = running.catch(() => {}).then(() => ((next = null), start()))) : start());
}

/** Wraps promises so that only the most recent one ever resolves. */
export function latestOnly() {
  let latest;
  return (promise) => {
    latest = promise;
    return new Promise((resolve, reject) => promise.then((value) => latest === promise && resolve(value), reject));
  };
}

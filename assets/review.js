// The review page: five lists of items, answered from the keyboard.

import { button, counted, eachFrame, fill, h, shortcuts } from "./dom.js";
import { ItemView, KEYS, nameTag } from "./review-item.js";
import { Queue } from "./review-queue.js";

const LISTS = {
  uncertain: ["Worth a look", "The items whose names teach the most.", "Every item has been looked at. See Accuracy, or export the labels."],
  unknown: ["Unknown", "Items that fit no class so far.", "No item is unknown. Go on with Worth a look."],
  wrong: ["Probably wrong", "Name each again, to confirm or correct it.", "No label is contradicted by the others. Go on with Worth a look."],
  unusual: ["Most unusual", "The items furthest from any others.", "Every item has been looked at. See Accuracy, or export the labels."],
  audit: ["Audit", "Name a random sample unaided, to measure accuracy.", "An audit checks the items that nobody has looked at. Fifty give about ±12 points, and 200 about ±6."],
};
const HELP = [
  ["Type, Enter", "Give this item a name"],
  ["Tab", "Complete a name"],
  ["1 to 9", "Reuse a name"],
  ["Enter", "Accept the prediction"],
  ["→, Space", "Skip"],
  ["←, Ctrl Z", "Go back, and undo that label"],
];

function auditForm(queue) {
  const size = h("input", { type: "number", min: 1, max: 10000, value: 50, required: true, "aria-label": "Sample size" });
  const onsubmit = (event) => (event.preventDefault(), queue.drawAudit(Number(size.value)));
  return h("form.row.writes", { onsubmit }, size, h("button.primary", {}, "Draw a new sample"));
}

function nameForm(queue) {
  const field = h("input.name.writes", { maxLength: 200, autocomplete: "off", spellcheck: false, placeholder: "Type a name, then Enter", "aria-label": "Name" });
  const chips = h(".chips.row.wrap.grow.writes");
  const matches = () => queue.names.filter(({ text }) => text.toLowerCase().includes(field.value.trim().toLowerCase()));
  const answer = (name) => ((field.value = ""), field.blur(), queue.answer(name));
  const draw = () => fill(chips, matches().slice(0, 2 * KEYS).map(({ text }) => button(nameTag(queue, text), text, () => answer(text), { className: "row" })));
  field.oninput = draw;
  field.onkeydown = (event) => {
    const name = field.value.trim().normalize("NFC");
    if (event.isComposing) return;
    if (event.key === "Enter" && name) answer(name);
    else if (event.key === "Escape") (field.value = ""), field.blur(), draw();
    else if (event.key === "Tab" && name && matches()[0] && matches()[0].text !== name) (field.value = matches()[0].text), event.preventDefault(), draw();
  };
  const moves = [button("← Back", "Return to the last item and undo its label (←)", () => queue.back()), button("Skip →", "Leave this item as it is (→)", () => queue.answer(null))];
  return { field, draw, element: h(".naming.row", {}, field, chips, moves) };
}

function followKeys(queue, root, field, signal) {
  const accept = () => queue.current?.predicted != null && queue.answer(queue.current.predicted);
  const PLAIN = { Enter: accept, ArrowRight: () => queue.answer(null), " ": () => queue.answer(null), ArrowLeft: () => queue.back(), "?": () => shortcuts(root, HELP) };

  function handler({ key, target, ctrlKey, metaKey, altKey }) {
    const typing = target === field ? field.value || (key.length === 1 && key !== "?") : target.matches("input, textarea, select, [role=option]");
    const pressing = target.matches("[role=tab]") ? key.startsWith("Arrow") : target.matches("button, a") && (key === "Enter" || key === " ");
    if (typing || pressing || altKey) return null;
    if (ctrlKey || metaKey) return key === "z" && (() => queue.back());
    if (/^[1-9]$/.test(key)) return () => queue.names[key - 1] && queue.answer(queue.names[key - 1].text);
    if (!PLAIN[key] && (key.length === 1 || key === "Process" || key === "Dead")) field.focus();
    return PLAIN[key];
  }

  const onkeydown = (event) => {
    const act = field.parentElement.checkVisibility() && !root.querySelector("dialog") && handler(event);
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) act();
  };
  document.addEventListener("keydown", onkeydown, { signal, capture: true });
  // A button or tab that was used with the mouse hands the keyboard back. On a tab reached by keyboard, arrows change tabs.
  root.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  document.addEventListener("click", (event) => event.detail && event.target.closest("[role=tab]")?.blur(), { signal });
  document.querySelector("[role=tab]:focus:not(:focus-visible)")?.blur();
}

export function start(root, data, signal) {
  const lists = h(".row"), purpose = h("span.faint.clip.grow"), empty = h(".empty"), strip = h(".strip.row");
  const summary = h("span.summary.clip.grow"), said = h("span.clip", { role: "status" }), saving = h("span.saving");
  let shown = null;
  const queue = new Queue(data, signal, () => draw());
  const item = new ItemView(queue), naming = nameForm(queue), audit = auditForm(queue);

  const drawStrip = eachFrame(() => {
    const face = ({ number }) => (queue.about.pictures.length ? item.faces(number)[0] : `#${number}`);
    const next = queue.entries.slice(1).map((entry) => button(face(entry), entry.label ?? entry.predicted ?? "Look at this one", () => queue.jumpTo(entry), { tabIndex: -1 }));
    fill(strip, next.length > 0 && h("span.faint", {}, "Next"), next);
  });

  function drawStatus() {
    const { about, outbox: { status, problem } } = queue;
    summary.title = summary.textContent = (queue.name === "audit" ? about?.audit : about?.summary) ?? "";
    Object.assign(said, { textContent: queue.said.error ?? queue.said.text ?? "", className: queue.said.error ? "alarm" : "faint clip" });
    saving.className = `saving ${problem ? "alarm" : "faint"}`;
    saving.textContent = status;
  }

  function draw() {
    const { current, about, name } = queue;
    if (shown !== name) {
      fill(lists, Object.entries(LISTS).map(([each, [title]]) => button(title, LISTS[each][1], () => queue.open(each), { "aria-pressed": each === name })));
      purpose.textContent = LISTS[(shown = name)][1];
    }
    item.element.hidden = !current;
    empty.hidden = Boolean(current);
    if (current) item.draw(current);
    else if (!about || queue.busy) fill(empty, h("p.faint", {}, "Choosing items…"));
    else fill(empty, h("p", {}, (name === "audit" && about.audit) || LISTS[name][2]), queue.skipped > 0 && button(`Show the ${counted(queue.skipped)} skipped`, "", () => queue.open(name)), name === "audit" && audit);
    naming.draw();
    drawStrip();
    drawStatus();
  }

  const keys = button("Shortcuts", "Keyboard shortcuts (?)", () => shortcuts(root, HELP));
  fill(root, h("header.row", {}, lists, purpose, keys), naming.element, item.element, empty, strip, h("footer.row", {}, summary, said, saving));
  followKeys(queue, root, naming.field, signal);
  draw();
}

// The keyboard. Letters always start a name, so no shortcut is a plain letter.

import { shortcuts } from "./dom.js";

const HELP = [
  ["Type, Enter", "Name the selection, and go to the next unnamed cluster"],
  ["Tab", "Complete a name"],
  ["1 to 9", "Reuse a name: at once for picked items, with Enter or Alt for a cluster"],
  ["Enter", "Accept the suggested name, or skip"],
  ["Delete", "Remove the name"],
  ["↑ ↓", "Previous or next cluster. With Shift, add it to the selection"],
  ["→", "Pick the first member. Arrows then move, and Shift extends"],
  ["Ctrl A", "Pick every member"],
  ["Space", "Open the picked item"],
  ["Esc", "Back to the whole cluster"],
  ["[ ]", "Fewer or more clusters"],
  ["Ctrl Z", "Undo. With Shift, redo"],
  ["Shift-click", "Select several clusters, to compare or merge them"],
  ["Drag, scroll", "Lasso and zoom. Shift-drag pans"],
];

export const showHelp = (root) => shortcuts(root, HELP);

export function followKeys(model, root, naming, gallery) {
  const beside = (cluster, by) => model.listed.at((model.listed.findIndex(({ id }) => id === cluster) + by) % model.listed.length).id;
  function step(by, extend) {
    const next = beside(model.selected.at(extend ? -1 : 0), by);
    if (!extend) model.select([next]);
    else model.toggle(model.selected.includes(next) ? model.selected.at(-1) : next);
  }
  const move = (event, by) => gallery.moveTo(gallery.cursor + by, event.shiftKey);
  const vertical = (event, by) => (model.picks.size ? move(event, by * gallery.across) : step(by, event.shiftKey));
  const relevel = (by) => model.act("level", { level: (model.state.level = Math.min(model.layout.levels[1], Math.max(model.layout.levels[0], model.state.level + by))) });
  const PLAIN = {
    ArrowRight: (event) => move(event, 1),
    ArrowLeft: (event) => model.picks.size && move(event, -1),
    ArrowDown: (event) => vertical(event, 1),
    ArrowUp: (event) => vertical(event, -1),
    " ": () => gallery.open(),
    Enter: () => naming.submit(),
    Escape: () => model.pick([]),
    Delete: (event) => event.repeat || naming.name(null),
    "[": () => relevel(-1),
    "]": () => relevel(1),
    "?": () => showHelp(root),
  };
  const CONTROL = {
    z: (event) => model.act(event.shiftKey ? "redo" : "undo"),
    y: () => model.act("redo"),
    a: () => gallery.order.length && (gallery.moveTo(0), model.pick(gallery.order)),
  };

  function handler(event) {
    const { key, target } = event, inField = target === naming.field;
    if (inField && naming.field.value) {
      if (key === "Tab" && !event.shiftKey && naming.complete()) return () => {};
      return key === "Escape" && (() => ((naming.field.value = ""), model.pick(model.picks)));
    }
    if (!inField && target.matches("input:not([type=range]), textarea")) return null;
    if ((event.ctrlKey || event.metaKey) && !event.altKey) return CONTROL[key.toLowerCase()];
    if (target.matches("[type=range], select") || (target.matches("button, a") && (key === " " || key === "Enter"))) return null;
    const reused = event.altKey ? !event.ctrlKey && naming.keyed(event.code.replace("Digit", "")) : !inField && naming.keyed(key);
    if (reused) return () => naming.name(reused);
    if (!PLAIN[key] && (key.length === 1 || key === "Process" || key === "Dead")) naming.field.focus();
    return PLAIN[key];
  }

  const onkeydown = (event) => {
    const elsewhere = !root.contains(event.target) && event.target.matches("input, button, a, [role=option], [role=menuitem]");
    const act = model.state && !event.isComposing && !elsewhere && !root.querySelector("dialog") && handler(event);
    if (!act) return;
    event.preventDefault();
    act(event);
  };
  document.addEventListener("keydown", onkeydown, { signal: model.signal, capture: true });
  // A control that was used with the mouse hands the keyboard back.
  const release = (event) => !event.target.closest("dialog") && (event.target.blur(), model.picks.size || naming.focus());
  root.addEventListener("click", (event) => event.detail && event.target.matches("button") && release(event));
  root.addEventListener("change", (event) => event.target.matches(":is(select, [type=range]):hover") && release(event));
}

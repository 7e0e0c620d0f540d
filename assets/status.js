// The bar at the foot: what the last action did, whether it is saved, undo, and any job under way.

import { button, fill, h } from "./dom.js";
import { showHelp } from "./keys.js";
import { editLabels } from "./labels.js";

const WRITES = { className: "writes" };

export function jobProgress(model, job) {
  const cancel = button("Cancel", "Stop this job. Finished stages are kept.", () => model.request("cancel", { job: job.id }).catch(model.complain), WRITES);
  return [h("span.clip", {}, job.text), h("progress", job.share ? { value: job.share } : {}), cancel];
}

export function statusBar(model, root) {
  const said = h(".said.row.grow", { role: "status" }), saving = h("span.saving.nowrap"), job = h(".row");
  const undo = button("Undo", "", () => model.act("undo"), WRITES), redo = button("Redo", "", () => model.act("redo"), WRITES);

  model.on("said", ({ text, error, overwrite }) => {
    fill(said, h(error ? "span.alarm.clip" : "span.clip", { title: error ?? text }, error ?? text), overwrite ? button("Overwrite", "Change those too", overwrite) : null);
  });
  model.on("saving layout", () => {
    saving.className = `saving nowrap ${model.outbox.problem ? "alarm" : "faint"}`;
    saving.textContent = model.outbox.status;
  });
  model.on("state", () => {
    for (const [control, op, keys] of [[undo, "undo", "Ctrl Z"], [redo, "redo", "Ctrl Shift Z"]]) {
      control.disabled = !model.state[op] && !model.outbox.pending.length;
      control.title = `${model.state[op] ?? `Nothing to ${op}`} (${keys})`;
    }
  });
  model.on("job", (active) => fill(job, active && jobProgress(model, active)));
  const labels = button("Labels", "Rename, recolour or merge labels", () => editLabels(model, root));
  return h("footer.row", {}, undo, redo, labels, said, job, saving, button("Shortcuts", "Keyboard shortcuts (?)", () => showHelp(root)));
}

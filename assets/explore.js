// The Explore page: puts its parts together, and follows what happens elsewhere in the workspace.

import { cardPanel } from "./card.js";
import { clusterPanel } from "./clusters.js";
import { inspectItem } from "./detail.js";
import { fill, h } from "./dom.js";
import { Gallery } from "./gallery.js";
import { followKeys } from "./keys.js";
import { MapView } from "./map.js";
import { Model } from "./model.js";
import { Naming } from "./naming.js";
import { jobProgress, statusBar } from "./status.js";
import { mapPanel } from "./toolbar.js";

const BUSY_MS = 300, IDLE_MS = 1500;

function screen(model, root, uid) {
  const inspect = (number) => inspectItem(model, root, number);
  const gallery = new Gallery(model, inspect), naming = new Naming(model, gallery, root, inspect);
  followKeys(model, root, naming, gallery);
  return [
    clusterPanel(model, () => model.request("recluster").catch(model.complain)),
    mapPanel(model, new MapView(model, uid), root, inspect),
    h("section.right", {}, naming.element, cardPanel(model, inspect), naming.actions, gallery.element),
    statusBar(model, root),
  ];
}

const behind = ({ state, unconfirmed }, { version, revision }) => unconfirmed || version !== state.version || revision !== state.revision;

function waiting(model, job, active) {
  if (active) return [h("h2", {}, "Making the map"), h(".row", {}, jobProgress(model, job)), h("p.faint", {}, "This carries on if you close the tab.")];
  return [h("h2", {}, "There is no map yet"), job && h("p.alarm.lines", {}, job.text), h("p", {}, "Add files or give a missing setting on the Data page, or press Run on the Analyse page.")];
}

export async function start(root, data, signal) {
  const model = new Model(data, signal), parts = screen(model, root, data.uid), asked = new URLSearchParams(location.search);
  const number = (name) => (asked.has(name) ? Number(asked.get(name)) : undefined);
  model.on("layout", () => parts[0].isConnected || fill(root, parts));
  model.on("selection", () => {
    const url = new URL(location);
    url.searchParams.set("run", model.layout.run);
    if (model.selected.length) url.searchParams.set("cluster", model.selected[0]);
    history.replaceState(history.state, "", url);
  });

  let before = null;
  async function poll() {
    const pulse = await model.request("pulse"), { job } = pulse, active = ["queued", "running"].includes(job?.state);
    if (!pulse.run) fill(root, h(".waiting", {}, waiting(model, job, active)));
    else if (!model.layout) await model.open();
    else if (before && pulse.run !== before.run && pulse.run !== model.layout.run) await model.open(pulse.run);
    else if (!model.outbox.pending.length && behind(model, pulse)) await model.refresh();
    if (job?.state === "failed" && before && (before.job?.id !== job.id || before.job.state !== "failed")) model.emit("said", { error: job.text });
    model.emit("job", active && job);
    before = pulse;
    return active;
  }

  // Usually there is a map, so it is asked for first. If that fails, polling finds out why.
  await model.open(number("run"), number("cluster")).catch(() => {});
  while (!signal.aborted) {
    const busy = await poll().catch((error) => void (model.layout ? model.complain(error) : fill(root, h(".waiting.alarm", {}, error.message))));
    await new Promise((again) => setTimeout(again, busy ? BUSY_MS : IDLE_MS));
  }
}

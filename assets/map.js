// The map: points, cluster thumbnails, and what is drawn over them.

import { drawAxes } from "./axes.js";
import { place } from "./callouts.js";
import { Camera } from "./camera.js";
import { byCluster, byColumn, byLabel } from "./colouring.js";
import { eachFrame, fill, h, latestOnly, thousands } from "./dom.js";
import { paintPoints, Raster } from "./points.js";

const MOST_CALLOUTS = 30, MOST_RINGS = 500;
/** Columns that can change with the labels. */
const LIVE = ["origin", "predicted", "confidence"];

export class MapView {
  points = h("canvas");
  overlay = h("canvas");
  callouts = h(".callouts");
  legend = h(".legend.row.wrap");
  element = h(".map", { "aria-label": "Map of the items" }, this.points, this.overlay, this.callouts);
  /** The lasso being drawn, in screen pixels, and the item under the pointer. */
  outline = [];
  hovered = -1;
  colourBy = "";
  /** The items that pass the filters, and the selection, by pixel. */
  all = new Raster();
  #chosen = new Raster();
  #placed = [];
  #placedFor = null;
  #column = null;
  #columnKey = "";
  #latestColumn = latestOnly();

  constructor(model, uid) {
    this.model = model;
    model.on("layout", () => {
      this.camera = new Camera(model.layout.xy, !model.layout.axes, `sigsift:${uid}:${model.layout.run}`);
      this.moved();
    });
    model.on("state", () => this.colour(this.colourBy).catch(model.complain));
    model.on("selection view", this.redraw);
    model.on("picks", this.redrawOverlay);
    const resizing = new ResizeObserver(() => (this.camera?.width !== this.element.clientWidth || this.camera?.height !== this.element.clientHeight) && this.moved());
    resizing.observe(this.element);
    // The theme is only ever seen as a change of colour, which the style sheet turns into this event.
    this.element.addEventListener("transitionend", this.redraw);
    model.signal.addEventListener("abort", () => resizing.disconnect());
  }

  async colour(by) {
    const { version, revision } = this.model.state, key = JSON.stringify([by, revision, LIVE.includes(by) && version]);
    const needed = by !== "" && by !== "label", fresh = key === this.#columnKey, switched = by !== this.colourBy;
    this.colourBy = by;
    this.#columnKey = key;
    if (!needed) this.#column = null;
    if (!needed || !switched) this.redraw();
    if (!needed || fresh) return;
    const column = await this.#latestColumn(this.model.call("colouring", { column: by }));
    if (by === this.colourBy) this.#column = column;
    this.redraw();
  }

  moved() {
    this.all.numbers = this.#chosen.numbers = null;
    this.redraw();
  }

  /** Where an item is, in CSS pixels. */
  #screen = (number) => this.camera.toScreen(this.model.layout.xy[2 * number], this.model.layout.xy[2 * number + 1]);

  redraw = eachFrame(() => {
    const { model, camera, all } = this, { clientWidth: width, clientHeight: height } = this.element;
    if (!camera || !width || !height) return;
    const rearranged = all.numbers !== model.visible;
    if (rearranged) {
      camera.resize(width, height);
      all.gather(camera, model.layout.xy, model.visible);
      for (const canvas of [this.points, this.overlay]) if (canvas.width !== all.width || canvas.height !== all.height) Object.assign(canvas, { width: all.width, height: all.height });
    }
    if (rearranged || this.#chosen.numbers !== model.group) this.#chosen.gather(camera, model.layout.xy, model.group);
    const colouring = this.colourBy === "label" ? byLabel(model) : this.#column ? byColumn(model, this.#column) : byCluster(model);
    paintPoints(this.points, getComputedStyle(this.element), colouring, all, this.#chosen, this.colourBy !== "");
    fill(this.legend, colouring.legend);
    if (rearranged || this.#placedFor !== model.listed) this.#placeCallouts(this.#drawOverlay());
    fill(this.callouts, this.#placed.map((callout) => this.#callout(callout)));
    this.#drawOverlay();
  });

  redrawOverlay = eachFrame(() => this.all.numbers && this.#drawOverlay());

  get #calloutSize() {
    return this.model.layout.pictures.length ? [88, 86] : [88, 34];
  }

  #placeCallouts(lettering) {
    const { width, height } = this.camera;
    const wanted = this.model.listed
      .map(({ id, centre, numbers }) => ({ id, size: numbers.length, x: this.#screen(centre)[0], y: this.#screen(centre)[1] }))
      .filter(({ id, x, y }) => id >= 0 && x > 0 && x < width && y > 0 && y < height)
      .sort((a, b) => b.size - a.size)
      .slice(0, MOST_CALLOUTS);
    const places = place(wanted, this.#calloutSize, this.all, lettering);
    this.#placedFor = this.model.listed;
    this.#placed = wanted.flatMap((each, at) => (places[at] ? [{ ...each, ...places[at] }] : []));
  }

  #callout({ id, left, top }) {
    const { model } = this, { title, colour, centre, numbers } = model.clusters.get(id), [width, height] = this.#calloutSize;
    const style = `left:${left}px; top:${top}px; width:${width}px; height:${height}px; --own:${colour}`;
    const onclick = (event) => (event.shiftKey || event.ctrlKey || event.metaKey ? model.toggle(id) : model.select([id]));
    const picture = model.layout.pictures.length > 0 && model.thumbnail(centre, model.view);
    return h("button.callout", { style, title, onclick, tabIndex: -1, "aria-pressed": model.selected.includes(id) }, picture, h("b.clip", {}, title), h("span", {}, thousands(numbers.length)));
  }

  #drawOverlay() {
    const context = this.overlay.getContext("2d", { willReadFrequently: true }), { model, camera } = this, ink = getComputedStyle(this.element).color;
    const stroke = (colour, path) => {
      context.strokeStyle = colour;
      context.beginPath();
      path();
      context.stroke();
    };
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, camera.width, camera.height);
    context.lineWidth = 1.25;
    const lettering = model.layout.axes ? drawAxes(context, camera, model.layout, ink) : [];
    const [width, height] = this.#calloutSize;
    for (const { id, x, y, left, top } of this.#placed) {
      stroke(model.clusters.get(id)?.colour, () => (context.moveTo(x, y), context.lineTo(left + width / 2, top + height / 2)));
    }
    for (const number of [...model.picks.values().take(MOST_RINGS), this.hovered]) {
      stroke(ink, () => context.arc(...this.#screen(number), 7, 0, 2 * Math.PI));
    }
    const outline = this.outline.length ? this.outline : (model.loose?.outline ?? []).map((corner) => camera.toScreen(...corner));
    context.setLineDash([5, 4]);
    stroke(ink, () => (outline.forEach((corner) => context.lineTo(...corner)), context.closePath()));
    context.setLineDash([]);
    return lettering;
  }
}

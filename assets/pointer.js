// The pointer on the map: hover, click, pan, zoom and lasso.

import { fill, h, latestOnly, swatch } from "./dom.js";
import { among } from "./numbers.js";

const REACH = 12, DRAG = 4;

/** `lassoing()` says what a plain drag does; with Shift it does the other. `inspect(number)` opens an item. */
export function followPointer(map, lassoing, inspect) {
  const { model, overlay } = map, preview = h(".preview", { hidden: true }), latestName = latestOnly();
  const at = (event) => [event.offsetX, event.offsetY];
  const under = (event) => (map.all.numbers === model.visible ? map.all.nearest(...at(event), REACH) : -1);
  let drag = null;
  map.element.append(preview);

  function hover(number, [x, y] = []) {
    preview.hidden = number < 0;
    if (number >= 0 && number !== map.hovered) {
      const name = model.names[model.state.label[number]], file = h(".faint.clip", {}, "\u00a0"), id = model.groupOf(number);
      const pictures = model.layout.views.slice(0, 3).map((view) => model.thumbnail(number, view));
      const cluster = id < 0 ? model.clusters.get(id).title : `Cluster ${id}`;
      fill(preview, h(".row", {}, pictures), h(".row", {}, name && [swatch(name.colour), h("b.clip", {}, name.text)], cluster), file);
      latestName(model.call("rows", { items: [number] })).then(({ names }) => (file.textContent = names[0]), () => {});
    }
    const left = x + 16 + preview.offsetWidth > map.camera.width ? x - 16 - preview.offsetWidth : x + 16;
    preview.style.translate = `${Math.max(left, 0)}px ${Math.min(y + 16, map.camera.height - preview.offsetHeight)}px`;
    map.hovered = number;
    map.redrawOverlay();
  }

  async function closeLasso(adding) {
    const outline = map.outline.map((corner) => map.camera.toData(...corner)), before = adding ? model.group : [];
    const inside = await model.call("lasso", { outline }).finally(() => ((map.outline = []), map.redrawOverlay()));
    for (const number of before) inside[number >> 3] |= 1 << (number & 7);
    const numbers = among(model.visible, inside);
    if (numbers.length) model.select([], { title: "Lasso", numbers, outline });
  }

  function click(event) {
    const number = under(event);
    if (number < 0) return model.pick([]);
    if (event.shiftKey || event.ctrlKey || event.metaKey) return model.toggle(model.groupOf(number));
    if (model.group.includes(number)) model.emit("reveal", number);
    else model.select([model.groupOf(number)]);
  }

  overlay.onpointerdown = (event) => {
    if (!map.camera?.fit) return;
    overlay.setPointerCapture(event.pointerId);
    drag = { from: at(event), lasso: event.button === 0 && lassoing() !== event.shiftKey };
  };
  overlay.onpointermove = (event) => {
    if (!drag) return map.camera && hover(under(event), at(event));
    const [x, y] = at(event), [dx, dy] = [x - drag.from[0], y - drag.from[1]];
    if (!drag.moved && Math.hypot(dx, dy) < DRAG) return;
    if (drag.lasso) map.outline.push(...(drag.moved ? [] : [drag.from]), [x, y]);
    else map.camera.pan(dx, dy), map.moved();
    Object.assign(drag, { moved: true, from: [x, y] });
    hover(-1);
  };
  overlay.onpointerup = (event) => {
    if (drag?.moved && drag.lasso) closeLasso(event.ctrlKey || event.metaKey).catch(model.complain);
    else if (drag && !drag.moved && event.button === 0) click(event);
    drag = null;
  };
  overlay.onpointerleave = () => map.camera && hover(-1);
  overlay.oncontextmenu = (event) => event.preventDefault();
  overlay.ondblclick = (event) => (under(event) < 0 ? (map.camera.reset(), map.moved()) : inspect(under(event)));
  map.element.onwheel = (event) => {
    event.preventDefault();
    const box = map.element.getBoundingClientRect();
    map.camera.zoomBy(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.clientX - box.left, event.clientY - box.top);
    hover(-1);
    map.moved();
  };
}

// Which part of the map is in view. It is kept for each run, also when the page is left.

const MARGIN = { x: 104, y: 44 };

function bounds(xy) {
  let left = Infinity, bottom = Infinity, right = -Infinity, top = -Infinity;
  for (let at = 0; at < xy.length; at += 2) {
    const x = xy[at], y = xy[at + 1];
    if (x < left) left = x;
    if (x > right) right = x;
    if (y < bottom) bottom = y;
    if (y > top) top = y;
  }
  return [[left, bottom], [right, top]];
}

export class Camera {
  /** `even` keeps one scale for both axes, as a map needs and two plotted columns do not. */
  constructor(xy, even, key) {
    const [low, high] = bounds(xy);
    this.middle = [0, 1].map((axis) => (low[axis] + high[axis]) / 2);
    this.extent = [0, 1].map((axis) => high[axis] - low[axis] || 1);
    Object.assign(this, { even, key, zoom: 1, at: this.middle }, JSON.parse(sessionStorage.getItem(key)));
  }

  resize(width, height) {
    const fits = [Math.max(width - 2 * MARGIN.x, width / 2) / this.extent[0], Math.max(height - 2 * MARGIN.y, height / 2) / this.extent[1]];
    Object.assign(this, { width, height, fit: this.even ? fits.map(() => Math.min(...fits)) : fits });
  }

  toScreen = (x, y) => [this.width / 2 + (x - this.at[0]) * this.fit[0] * this.zoom, this.height / 2 - (y - this.at[1]) * this.fit[1] * this.zoom];
  toData = (x, y) => [this.at[0] + (x - this.width / 2) / this.fit[0] / this.zoom, this.at[1] - (y - this.height / 2) / this.fit[1] / this.zoom];

  moveTo(at, zoom = this.zoom) {
    Object.assign(this, { at, zoom });
    sessionStorage.setItem(this.key, JSON.stringify({ at, zoom }));
  }

  pan = (dx, dy) => this.moveTo(this.toData(this.width / 2 - dx, this.height / 2 - dy));
  reset = () => this.moveTo(this.middle, 1);

  /** Keeps the point under x, y where it is. */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const fixed = this.toData(x, y);
    this.zoom = Math.min(1e5, Math.max(0.4, this.zoom * factor));
    const [movedX, movedY] = this.toScreen(...fixed);
    this.pan(x - movedX, y - movedY);
  }
}

// Finds each cluster's thumbnail a place near its centre that hides no point and no other thumbnail.

const CELL = 8;
/** On a very large map no spot is quite empty, so a cell with no more than this share of the points counts as free. */
const STRAYS = 1e-5;

/**
 * `wanted` are `{x, y}` in order of importance, `raster` holds the points, and `taken` are boxes `[left, top, width, height]` to keep clear.
 * Returns each one's `{left, top}`, or undefined where there is no room.
 */
export function place(wanted, [boxWidth, boxHeight], raster, taken) {
  const { counts, filled, inView, ratio } = raster, width = raster.width / ratio, height = raster.height / ratio, side = CELL * ratio;
  const columns = Math.floor(width / CELL), rows = Math.floor(height / CELL), stride = columns + 1;
  const across = Math.ceil(boxWidth / CELL) + 1, down = Math.ceil(boxHeight / CELL) + 1;
  const sums = new Int32Array(stride * (rows + 1));
  for (let at = 0; at < filled.length; at++) {
    const column = ((filled[at] % raster.width) / side) | 0, row = (((filled[at] / raster.width) | 0) / side) | 0;
    if (column < columns && row < rows) sums[(row + 1) * stride + column + 1] += counts[filled[at]];
  }
  for (let at = 0; at < sums.length; at++) sums[at] = sums[at] > inView * STRAYS ? 1 : 0;
  for (let row = 1; row <= rows; row++) {
    for (let at = row * stride + 1; at < (row + 1) * stride; at++) sums[at] += sums[at - 1] + sums[at - stride] - sums[at - stride - 1];
  }
  let free = [];
  for (let row = 0; row + down <= rows; row++) {
    for (let column = 0; column + across <= columns; column++) {
      const above = row * stride + column, below = above + down * stride;
      if (sums[below + across] - sums[below] - sums[above + across] + sums[above]) continue;
      free.push({ left: ((2 * column + across) * CELL - boxWidth) / 2, top: ((2 * row + down) * CELL - boxHeight) / 2 });
    }
  }
  const block = ([x, y, w, h]) => (free = free.filter(({ left, top }) => left > x + w + 4 || left + boxWidth < x - 4 || top > y + h + 4 || top + boxHeight < y - 4));
  taken.forEach(block);
  return wanted.map(({ x, y }) => {
    const distance = ({ left, top }) => (left + boxWidth / 2 - x) ** 2 + (top + boxHeight / 2 - y) ** 2;
    const best = free.length ? free.reduce((a, b) => (distance(a) <= distance(b) ? a : b)) : undefined;
    if (best) block([best.left, best.top, boxWidth, boxHeight]);
    return best;
  });
}

// Paints points straight into pixels, which stays quick at a million with no graphics card.

/** A disc as offsets from its centre in a row of `width` pixels, each with its opacity out of 256. */
function disc(radius, opacity, width) {
  const reach = Math.ceil(radius - 0.5), offsets = [], alphas = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(x, y));
      if (cover > 0) offsets.push(4 * (y * width + x)), alphas.push(Math.round(cover * opacity * 256));
    }
  }
  return { reach, offsets, alphas };
}

/** `layers` are `{numbers, radius, opacity}`, bottom first. `screen` holds each item's x and y in CSS pixels. */
export function paintPoints(canvas, background, screen, { index, colours }, layers) {
  const context = canvas.getContext("2d", { willReadFrequently: true }), { width, height } = canvas, ratio = devicePixelRatio;
  context.fillStyle = background;
  context.fillRect(0, 0, width, height);
  const image = context.getImageData(0, 0, width, height), pixels = image.data;
  for (const { numbers, radius, opacity } of layers) {
    const { reach, offsets, alphas } = disc(radius * ratio, opacity, width);
    for (let item = 0; item < numbers.length; item++) {
      const number = numbers[item], x = screen[2 * number] * ratio, y = screen[2 * number + 1] * ratio;
      if (!(x >= reach && x < width - reach && y >= reach && y < height - reach)) continue;
      const colour = colours[index(number)], centre = 4 * ((y | 0) * width + (x | 0));
      for (let cell = 0; cell < offsets.length; cell++) {
        const at = centre + offsets[cell], alpha = alphas[cell];
        pixels[at] += ((colour[0] - pixels[at]) * alpha) >> 8;
        pixels[at + 1] += ((colour[1] - pixels[at + 1]) * alpha) >> 8;
        pixels[at + 2] += ((colour[2] - pixels[at + 2]) * alpha) >> 8;
      }
    }
  }
  context.putImageData(image, 0, 0);
}

/** The nearest of `numbers` within `reach` pixels, or -1. */
export function nearest(screen, numbers, x, y, reach) {
  let best = -1, least = reach * reach;
  for (let item = 0; item < numbers.length; item++) {
    const number = numbers[item], distance = (screen[2 * number] - x) ** 2 + (screen[2 * number + 1] - y) ** 2;
    if (distance < least) (least = distance), (best = number);
  }
  return best;
}

// Calls to the app's routes. A reply is a JSON header, then the arrays that it points to.

const TYPES = {
  uint8: Uint8Array, int8: Int8Array, uint16: Uint16Array, int16: Int16Array,
  uint32: Uint32Array, int32: Int32Array, float32: Float32Array, float64: Float64Array,
};

/** The server understood the request and said no, so repeating it will not help. */
export class Refusal extends Error {}

function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const header = new TextDecoder().decode(new Uint8Array(buffer, 8, length));
  return JSON.parse(header, (_, value) => (value?.$array ? new TYPES[value.$array](buffer, 8 + length + value.at, value.size) : value));
}

export function base64(bytes) {
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode.apply(null, bytes.subarray(at, at + 8192));
  return btoa(text);
}

function asBits(numbers) {
  let top = 0;
  for (let at = 0; at < numbers.length; at++) if (numbers[at] > top) top = numbers[at];
  if (numbers.length * 40 < top) return Array.from(numbers);
  const bits = new Uint8Array((top >> 3) + 1);
  for (let at = 0; at < numbers.length; at++) bits[numbers[at] >> 3] |= 1 << (numbers[at] & 7);
  return base64(bits);
}

const packings = new WeakMap();

/** Item numbers as the routes take them: a list, or where that is shorter a bit each, which loses their order. */
export function packed(numbers) {
  if (numbers.length <= 1000) return Array.from(numbers);
  if (!packings.has(numbers)) packings.set(numbers, asBits(numbers));
  return packings.get(numbers);
}

export const bit = (bits, number) => (bits[number >> 3] >> (number & 7)) & 1;

/** Returns `call(route, body)` for one dataset. */
export function connect(uid) {
  return async (route, body = {}) => {
    const reply = await fetch(new URL(`../${uid}/${route}`, import.meta.url), { method: "POST", body: JSON.stringify(body) }).catch(() => {
      throw new Error("SigSift is not answering. Is it still running?");
    });
    if (reply.ok) return unpack(await reply.arrayBuffer());
    throw new (reply.status === 400 ? Refusal : Error)(await reply.text());
  };
}

// Lists of item numbers. Plain loops, as `filter` and `for...of` take several times as long over a million.

const LEAST_KEY = -8;

/** Those of `numbers` that pass the test. */
export function keep(numbers, test) {
  const kept = new Int32Array(numbers.length);
  let count = 0;
  for (let at = 0; at < numbers.length; at++) if (test(numbers[at])) kept[count++] = numbers[at];
  return kept.subarray(0, count);
}

/** Those of `numbers` whose bit is set. */
export function among(numbers, bits) {
  const kept = new Int32Array(numbers.length + 1);
  let count = 0;
  for (let at = 0; at < numbers.length; at++) {
    const number = (kept[count] = numbers[at]);
    count += (bits[number >> 3] >> (number & 7)) & 1; // with no branch, which a lasso's items would keep surprising
  }
  return kept.subarray(0, count);
}

/** How many of `numbers` have each of the `values` from `least` to below `limit`. */
export function countCodes(numbers, values, least, limit) {
  const counts = new Int32Array(limit - least);
  for (let at = 0; at < numbers.length; at++) counts[values[numbers[at]] - least]++;
  return counts;
}

/** The places in a mask that are set. */
export function whereSet(mask) {
  const numbers = new Int32Array(mask.length);
  let count = 0;
  for (let number = 0; number < mask.length; number++) if (mask[number]) numbers[count++] = number;
  return numbers.subarray(0, count);
}

export function same(first, second) {
  if (first.length !== second.length) return false;
  for (let at = 0; at < first.length; at++) if (first[at] !== second[at]) return false;
  return true;
}

/** `[key, members]` for each key that `numbers` have in `keys`, an Int16Array by item number, in ascending order. */
export function groupBy(numbers, keys) {
  const ends = countCodes(numbers, keys, LEAST_KEY, 2 ** 15), sorted = new Int32Array(numbers.length), groups = [];
  for (let slot = 0, start = 0; slot < ends.length; slot++) {
    const size = ends[slot];
    if (size) groups.push([slot + LEAST_KEY, sorted.subarray(start, start + size)]);
    ends[slot] = start;
    start += size;
  }
  deal(numbers, keys, ends, sorted);
  return groups;
}

function deal(numbers, keys, ends, sorted) {
  for (let at = 0; at < numbers.length; at++) sorted[ends[keys[numbers[at]] - LEAST_KEY]++] = numbers[at];
}

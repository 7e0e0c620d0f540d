// Lists of item numbers. Plain loops, as `filter` and `for...of` take several times as long over a million.

/** Those of `numbers` that pass the test. */
export function keep(numbers, test) {
  const kept = new Int32Array(numbers.length);
  let count = 0;
  for (let at = 0; at < numbers.length; at++) if (test(numbers[at])) kept[count++] = numbers[at];
  return kept.subarray(0, count);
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
  const ends = new Int32Array(2 ** 16), sorted = new Int32Array(numbers.length), groups = [];
  for (let at = 0; at < numbers.length; at++) ends[keys[numbers[at]] + 2 ** 15]++;
  for (let slot = 0, start = 0; slot < ends.length; slot++) {
    const size = ends[slot];
    if (size) groups.push([slot - 2 ** 15, sorted.subarray(start, start + size)]);
    ends[slot] = start;
    start += size;
  }
  for (let at = 0; at < numbers.length; at++) sorted[ends[keys[numbers[at]] + 2 ** 15]++] = numbers[at];
  return groups;
}

// Which words differ between a line and the one that replaces it.

/** From a start to an end, in UTF-16 units. */
export type Range = [number, number];

const MOST_WORDS = 300;
/** With less than this share in common, the lines are simply different and marks would be noise. */
const LEAST_ALIKE = 0.4;

const split = (text: string) => text.match(/[\p{L}\p{N}_]+|[ \t]+|./gsu) ?? [];

/** The parts of `text` that `other` lacks. */
export function changedWords(text: string, other: string): Range[] {
  const [own, theirs] = [split(text), split(other)];
  if (own.length > MOST_WORDS || theirs.length > MOST_WORDS) return [];
  // The length of the longest common run of words, for each two endings.
  const width = theirs.length + 1;
  const table = new Uint32Array((own.length + 1) * width);
  const common = (i: number, j: number) => table[i * width + j] ?? 0;
  for (let i = own.length - 1; i >= 0; i--) {
    for (let j = theirs.length - 1; j >= 0; j--) {
      const matched = own[i] === theirs[j] ? common(i + 1, j + 1) + (own[i]?.trim().length || 0.5) * 2 : 0;
      table[i * width + j] = Math.max(matched, common(i + 1, j), common(i, j + 1));
    }
  }
  if (common(0, 0) < LEAST_ALIKE * (text + other).replace(/\s/g, "").length) return [];

  const ranges: Range[] = [];
  let [at, j] = [0, 0];
  own.forEach((word, i) => {
    while (j < theirs.length && word !== theirs[j] && common(i, j + 1) > common(i + 1, j)) j++;
    const last = ranges.at(-1);
    if (word === theirs[j]) j++;
    else if (last && text.slice(last[1], at).trim() === "") last[1] = at + word.length;
    else ranges.push([at, at + word.length]);
    at += word.length;
  });
  return ranges;
}

// Finds the words of a search result in the text of its entry.

export interface Match {
  start: number;
  end: number;
}

/** About the length of a snippet. */
const NEAR = 160;
const SHORTEST_PREFIX = 3;

const escaped = (word: string) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** Whether a small letter follows another letter here. Parts of `camelCase` count as words, and Chinese has no case. */
const isInsideWord = (text: string, at: number) => at > 0 && /^\p{LC}\p{Ll}/u.test(text.slice(at - 1, at + 1));

function matchesOf(text: string, words: string[]): Match[] {
  if (words.length === 0) return [];
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  return [...text.matchAll(new RegExp(longestFirst.map(escaped).join("|"), "giu"))]
    .map(({ index, 0: word }) => ({ start: index, end: index + word.length }))
    .filter(
      ({ start, end }) => !isInsideWord(text, start) && (end - start >= SHORTEST_PREFIX || !isInsideWord(text, end)),
    );
}

/** `words` are apart by spaces. Markdown may have taken signs out of them, so their parts are tried next. */
export function findMatches(text: string, words: string): Match[] {
  const whole = matchesOf(text, words.match(/\S+/g) ?? []);
  return whole.length > 0 ? whole : matchesOf(text, words.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []);
}

/** The index of the first match that has the most different words close behind it. */
export function bestMatch(text: string, matches: Match[]): number {
  let best = { index: 0, words: 0 };
  for (const [index, { start }] of matches.entries()) {
    const words = new Set<string>();
    for (let next = index, match = matches[next]; match && match.start < start + NEAR; match = matches[++next]) {
      words.add(text.slice(match.start, match.end).toLowerCase());
    }
    if (words.size > best.words) best = { index, words: words.size };
  }
  return best.index;
}

// Someone who approves must see what will run, so whatever would be unseen, reorder its neighbours or push them out
// of sight is given a name.

export interface Mark {
  /** What stands in its place, such as `U+202E` or `200 blank lines`. */
  name: string;
  /** The text that it stands for. */
  raw: string;
}

const EMOJI_PARTS = /(?<=\p{Emoji})\ufe0f|(?<=[\p{ExtPict}\p{EMod}]\ufe0f?)\u200d(?=\p{ExtPict})/u;
const UNSEEN = /(?![\t\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{DI}\u2800]/u;
/** Blanks are matched a whole run at a time, which keeps the search linear. */
const SUSPECT = new RegExp(`[ \\t\\n]{4,}|(?!${EMOJI_PARTS.source})(${UNSEEN.source})\\1{0,9999}`, "gu");

const MOST_BLANK_LINES = 2;
const WIDEST_GAP = 40;
const NAMES: Record<string, string> = { "\r": "CR", "\u001b": "ESC" };

function unseen(raw: string, character: string): Mark {
  const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  const times = raw.length / character.length;
  return { raw, name: `${NAMES[character] ?? `U+${code}`}${times > 1 ? ` ×${times}` : ""}` };
}

function gap(raw: string): string | Mark {
  const tabs = raw.split("\t").length - 1;
  if (raw.length + 3 * tabs <= WIDEST_GAP) return raw;
  return { raw, name: `${raw.length} ${tabs === 0 ? "spaces" : tabs === raw.length ? "tabs" : "spaces and tabs"}` };
}

function blanks(run: string): (string | Mark)[] {
  const lines = run.split("\n");
  if (lines.length - 2 <= MOST_BLANK_LINES)
    return lines.flatMap((line, at) => (at > 0 ? ["\n", gap(line)] : gap(line)));
  const between = { raw: lines.slice(1, -1).join("\n"), name: `${lines.length - 2} blank lines` };
  return [gap(lines[0] ?? ""), "\n", between, "\n", gap(lines.at(-1) ?? "")];
}

/** Plain text and marks by turns, which together are all of `text`. */
export function piecesOf(text: string): (string | Mark)[] {
  const pieces: (string | Mark)[] = [];
  let plain = "";
  let at = 0;
  for (const { 0: raw, 1: character, index } of text.matchAll(SUSPECT)) {
    plain += text.slice(at, index);
    at = index + raw.length;
    for (const piece of character ? [unseen(raw, character)] : blanks(raw)) {
      if (typeof piece === "string") plain += piece;
      else {
        pieces.push(plain, piece);
        plain = "";
      }
    }
  }
  return [...pieces, plain + text.slice(at)];
}

export const hasMarks = (text: string) => piecesOf(text).length > 1;

/** How much of `text` takes up `room` characters on the page, where a mark is wider than what it stands for. */
export function lengthSpelledIn(text: string, room: number): number {
  let [length, left] = [0, room];
  for (const piece of piecesOf(text.slice(0, room))) {
    const isPlain = typeof piece === "string";
    const width = isPlain ? piece.length : piece.name.length + "‹›".length;
    if (width > left) return isPlain ? length + left : length;
    length += isPlain ? width : piece.raw.length;
    left -= width;
  }
  return length;
}

/** For a place that takes only a string. */
export function spell(text: string): string {
  return piecesOf(text)
    .map((piece) => (typeof piece === "string" ? piece : `‹${piece.name}›`))
    .join("");
}

/** As `spell`, but blanks stay, for code and logs whose layout matters. */
export function spellUnseen(text: string): string {
  return piecesOf(text.replaceAll("\r\n", "\n"))
    .map((piece) => (typeof piece === "string" ? piece : /^[ \t\n]/.test(piece.raw) ? piece.raw : `‹${piece.name}›`))
    .join("");
}

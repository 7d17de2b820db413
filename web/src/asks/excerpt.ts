// How much of an ask a card shows. It is decided from the text, and nothing is ever clipped by a style, so the card
// knows whether it shows all.

import type { Ask, AskQuestion } from "../api/types";
import { counted } from "../format/numbers";
import { piecesOf } from "./marks";

export interface Excerpt {
  text: string;
  /** What is left out, such as "12 more lines". Null when the text is all of it. */
  rest: string | null;
}

const ROW_WIDTH = 34;
const MOST_ROWS = 8;
/** A line of code takes up to three, and an edit of five lines should be one tap. */
const MOST_ROWS_OF_EDIT = 16;
const ROWS_WHEN_CUT = 4;
const LONGEST_READ = 10_000;
const MOST_OPTIONS = 6;

/** How many characters of `text` go into that many rows. */
function lengthWithin(text: string, rows: number): number {
  let [length, row, column] = [0, 1, 0];
  for (const piece of piecesOf(text.slice(0, LONGEST_READ))) {
    for (const { raw, name } of typeof piece === "string" ? [...piece].map((raw) => ({ raw, name: "." })) : [piece]) {
      column += name.length;
      if (raw === "\n" || column > ROW_WIDTH) [row, column] = [row + 1, raw === "\n" ? 0 : name.length];
      if (row > rows) return length;
      length += raw.length;
    }
  }
  return length;
}

export function clip(text: string, mostRows = MOST_ROWS): Excerpt {
  if (lengthWithin(text, mostRows) === text.length) return { text, rest: null };
  const length = lengthWithin(text, ROWS_WHEN_CUT);
  const lines = text.slice(length).split("\n").length - 1;
  const rest = lines > 1 ? counted(lines, "more line") : counted(text.length - length, "more character");
  return { text: text.slice(0, length), rest };
}

/** The lines that an edit adds or removes, each with its sign. */
function changedLines(diff: string): string[] {
  return diff.split("\n").filter((line) => line[0] === "+" || line[0] === "-");
}

function textOf({ content }: Ask): string {
  switch (content.type) {
    case "command":
      return content.command.replace(/\n$/, "");
    case "edit":
      return changedLines(content.diff).join("\n");
    case "plan":
      return content.markdown
        .replace(/^#{1,6} |^\r?\n|\r$|\*\*(\w[^*\n]*)\*\*|`([^`\n]+)`/gm, "$1$2")
        .replace(/\n$/, "");
    case "questions":
      return content.questions[0]?.question ?? "";
    case "input":
      return content.json.replace(/^\{\n|\n\}$|^ {2}/gm, "");
  }
}

export const excerptOf = (ask: Ask) => clip(textOf(ask), ask.content.type === "edit" ? MOST_ROWS_OF_EDIT : MOST_ROWS);

/** The question, if choosing one of its options is the whole answer. */
export function soleChoice({ content }: Ask): AskQuestion | undefined {
  const [first, second] = content.type === "questions" ? content.questions : [];
  return first && !second && !first.multiple ? first : undefined;
}

export function optionsFit({ options }: AskQuestion): boolean {
  return options.length <= MOST_OPTIONS && options.every(({ label }) => lengthWithin(label, 3) === label.length);
}

/** A path inside the folder, without the folder. */
export function within(folder: string, path: string): string {
  return folder.length > 1 && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
}

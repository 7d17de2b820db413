// A review in the making. It is saved at every key, and its comments follow their lines as the files change.

import { savedStore } from "../state/saved";
import type { Store } from "../state/store";
import { type ChangedFile, type Line, linesOf, numberOf } from "./lines";

export interface Anchor {
  id: string;
  path: string;
  line: number;
  removed: boolean;
  code: string;
  /** How many of the lines above it the comment is about too. */
  above?: number;
}

export interface Draft {
  summary: string;
  /** Apart from the texts, so that typing does not lay the diff out again. */
  anchors: Anchor[];
  texts: Record<string, string>;
}

const BLANK: Draft = { summary: "", anchors: [], texts: {} };
const LONGEST_CODE = 500;

export const draftOf = (card: string) => savedStore(`review:${card}`, BLANK);

export function anchorAt(id: string, path: string, line: Line): Anchor {
  return { id, path, line: numberOf(line), removed: line.kind === "removed", code: line.text.slice(0, LONGEST_CODE) };
}

export function change(draft: Store<Draft>, part: Partial<Draft>) {
  draft.set({ ...draft.get(), ...part });
}

export function forget(draft: Store<Draft>, ids: string[]) {
  const { anchors, texts } = draft.get();
  change(draft, {
    anchors: anchors.filter(({ id }) => !ids.includes(id)),
    texts: Object.fromEntries(Object.entries(texts).filter(([id]) => !ids.includes(id))),
  });
}

export function written({ anchors, texts }: Draft): Anchor[] {
  return anchors.filter(({ id }) => texts[id]?.trim());
}

export const belongsTo = (anchor: Anchor, file: ChangedFile) => [file.path, file.old_path].includes(anchor.path);

/** The nearest line that still reads the same. */
export function lineOf(anchor: Anchor, file: ChangedFile): Line | undefined {
  const distance = (line: Line) => Math.abs(numberOf(line) - anchor.line);
  let nearest: Line | undefined;
  for (const line of file.hunks.flatMap(linesOf)) {
    const fits = (line.kind === "removed") === anchor.removed && line.text.slice(0, LONGEST_CODE) === anchor.code;
    if (fits && (!nearest || distance(line) < distance(nearest))) nearest = line;
  }
  return nearest;
}

/** The first line of a comment whose own line is now at `last`. */
export const startOf = (anchor: Anchor, last: number) => Math.max(1, last - (anchor.above ?? 0));

/** Whether a comment that ends at `last` is about this line. */
export function covers(anchor: Anchor, last: Line, line: Line): boolean {
  const number = anchor.removed ? line.old : line.new;
  return number !== undefined && number <= numberOf(last) && number >= startOf(anchor, numberOf(last));
}

/** The comment, from its first line to `other`, or from `other` to its last. Both must be of one side's numbering. */
export function stretched(anchor: Anchor, last: Line, other: Line): Anchor | undefined {
  const [end, number] = [numberOf(last), anchor.removed ? other.old : other.new];
  if (number === undefined) return undefined;
  if (number <= end) return { ...anchor, above: end - number };
  if ((other.kind === "removed") !== anchor.removed) return undefined;
  return { ...anchorAt(anchor.id, anchor.path, other), above: number - startOf(anchor, end) };
}

export function replace(draft: Store<Draft>, anchor: Anchor) {
  change(draft, { anchors: draft.get().anchors.map((other) => (other.id === anchor.id ? anchor : other)) });
}

/** As the server takes them, at the lines where they are now. */
export function commentsOf(draft: Draft, files: ChangedFile[]) {
  return written(draft).map((anchor) => {
    const file = files.find((other) => belongsTo(anchor, other));
    const line = file && lineOf(anchor, file);
    const { id, above, ...place } = anchor;
    const last = line ? numberOf(line) : place.line;
    return {
      ...place,
      path: file?.path ?? place.path,
      line: last,
      start_line: above ? startOf(anchor, last) : null,
      text: draft.texts[id] ?? "",
    };
  });
}

// A hunk's lines, numbered, and paired with the lines that replace them.

import type { Schemas } from "../api/types";

export type ChangedFile = Schemas["ChangedFile"];
export type Hunk = Schemas["Hunk"];

export interface Line {
  kind: "same" | "added" | "removed";
  text: string;
  old?: number;
  new?: number;
  /** The file ends here, with no line end. */
  unended?: boolean;
  /** The line that it replaces, or that replaces it. */
  partner?: Line;
  /** The lines that it is highlighted together with. */
  block: Line[];
}

/** Highlighting goes block by block, so a hunk of any length costs only what is on the screen. */
const BLOCK_LINES = 400;

const known = new WeakMap<Hunk, Line[]>();

export function linesOf(hunk: Hunk): Line[] {
  const lines = known.get(hunk) ?? read(hunk);
  known.set(hunk, lines);
  return lines;
}

function read(hunk: Hunk): Line[] {
  const lines: Line[] = [];
  let [old, next] = [hunk.old_start, hunk.new_start];
  let block: Line[] = [];
  let removed: Line[] = [];
  let paired = 0;
  for (const raw of hunk.lines) {
    const last = lines.at(-1);
    if (raw[0] === "\\") {
      if (last) last.unended = true;
      continue;
    }
    if (block.length === BLOCK_LINES) block = [];
    const kind = raw[0] === "+" ? "added" : raw[0] === "-" ? "removed" : "same";
    const line: Line = { kind, text: raw.slice(1), block };
    if (kind !== "added") line.old = old++;
    if (kind !== "removed") line.new = next++;
    if (kind === "same" || (kind === "removed" && last?.kind !== "removed")) [removed, paired] = [[], 0];
    if (kind === "removed") removed.push(line);
    if (kind === "added") line.partner = removed[paired++];
    if (line.partner) line.partner.partner = line;
    block.push(line);
    lines.push(line);
  }
  return lines;
}

export function numberOf(line: Line): number {
  return line.new ?? line.old ?? 0;
}

import type { Hunk } from "../changes/lines";

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/;

/** Reads unified hunks. Text that does not begin with one gives none. */
export function hunksOf(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    const [header, oldStart, oldLines = 1, newStart, newLines = 1, heading = ""] = HEADER.exec(line) ?? [];
    if (header) {
      const before = { old_start: Number(oldStart), old_lines: Number(oldLines) };
      hunks.push({ ...before, new_start: Number(newStart), new_lines: Number(newLines), heading, lines: [] });
    } else if (hunks.length === 0) break;
    else hunks.at(-1)?.lines.push(line);
  }
  return hunks;
}

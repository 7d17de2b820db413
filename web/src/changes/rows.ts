// Lays all files out as one flat list, so that only what is on the screen is drawn.

import { type Anchor, belongsTo, lineOf } from "./comments";
import { type ChangedFile, type Hunk, type Line, linesOf } from "./lines";

export type Row = { key: string } & (
  | { kind: "file"; file: ChangedFile }
  /** It stands for the lines of a file that shows none. */
  | { kind: "note"; file: ChangedFile }
  | { kind: "hunk"; file: ChangedFile; hunk: Hunk }
  | { kind: "line"; file: ChangedFile; line: Line }
  | { kind: "pair"; file: ChangedFile; left?: Line; right?: Line }
  /** Without `line`, its line is not shown or is gone. */
  | { kind: "comment"; file?: ChangedFile; anchor: Anchor; line?: Line }
);

export interface Layout {
  split: boolean;
  isClosed(file: ChangedFile): boolean;
}

export function rowsOf(files: ChangedFile[], anchors: Anchor[], { split, isClosed }: Layout): Row[] {
  const rows: Row[] = [];
  const comment = (anchor: Anchor, file?: ChangedFile, line?: Line) =>
    rows.push({ kind: "comment", key: anchor.id, anchor, file, line });
  for (const anchor of anchors) if (!files.some((file) => belongsTo(anchor, file))) comment(anchor);

  for (const file of files) {
    const key = (part: string) => `${file.path}\0${part}`;
    rows.push({ kind: "file", key: key("file"), file });
    if (isClosed(file)) continue;
    const placed = anchors
      .filter((it) => belongsTo(it, file))
      .map((anchor) => ({ anchor, line: lineOf(anchor, file) }));
    for (const { anchor, line } of placed) if (!line) comment(anchor, file);
    if (file.hunks.length === 0) rows.push({ kind: "note", key: key("note"), file });
    // A file with one side only has nothing to put beside it.
    const isSplit = split && file.mode !== null && file.old_mode !== null;

    for (const hunk of file.hunks) {
      if (hunk.old_start > 1 || hunk.new_start > 1)
        rows.push({ kind: "hunk", key: key(`@${hunk.old_start}`), file, hunk });
      for (const line of linesOf(hunk)) {
        if (isSplit && line.kind === "added" && line.partner) continue;
        // Old numbers stay the same as Claude edits, so they keep the reader's place.
        const id = key(line.old === undefined ? `+${line.new}` : `-${line.old}`);
        const [left, right] = [line.kind === "added" ? undefined : line, line.kind === "removed" ? line.partner : line];
        rows.push(isSplit ? { kind: "pair", key: id, file, left, right } : { kind: "line", key: id, file, line });
        for (const own of placed) {
          if (own.line && (own.line === line || (isSplit && own.line === right))) comment(own.anchor, file, own.line);
        }
      }
    }
  }
  return rows;
}

// An entry's id is its row's cursor and its number in that row: `FILE.OFFSET.INDEX`.

import type { Entry } from "../api/types";

export function cursorOf(entryId: string): string {
  return entryId.replace(/\.\d+$/, "");
}

function positionOf({ id }: Entry) {
  const [, file, offset] = /^(.*)\.(\d+)\.\d+$/.exec(id) ?? [];
  return { file, offset: Number(offset) };
}

/** How many of the turns that `prompts` start had begun at `entry`. A subagent's file is its own, so there time decides. */
export function turnsUpTo(prompts: Entry[], entry: Entry): number {
  const here = positionOf(entry);
  const inFile = (prompt: Entry) => positionOf(prompt).file === here.file;
  const hadBegun = (prompt: Entry) =>
    inFile(prompt)
      ? positionOf(prompt).offset <= here.offset
      : Date.parse(prompt.at ?? "") <= Date.parse(entry.at ?? "");
  return prompts.findLastIndex(hadBegun) + 1;
}

export type Direction = "up" | "down" | "left" | "right";

/** Card ids, a list for each column. */
export type Grid = readonly (readonly string[])[];

/** The card that a key press leads to. Empty columns are skipped, and at an edge the selection stays. */
export function step(grid: Grid, from: string, direction: Direction): string | undefined {
  const columns = grid.filter((ids) => ids.length > 0);
  const x = columns.findIndex((ids) => ids.includes(from));
  const column = columns[x];
  if (!column) return undefined;
  const y = column.indexOf(from);
  if (direction === "up" || direction === "down") return column[direction === "up" ? y - 1 : y + 1] ?? from;
  const beside = columns[direction === "left" ? x - 1 : x + 1];
  return beside?.[Math.min(y, beside.length - 1)] ?? from;
}

/** The card to select when `leaving` goes away: the one below it, or else the one above. */
export function successor(grid: Grid, leaving: string): string | undefined {
  return [step(grid, leaving, "down"), step(grid, leaving, "up")].find((id) => id !== leaving);
}

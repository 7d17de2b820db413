export interface DiffLine {
  change: "same" | "removed" | "added";
  text: string;
}

/** Above this many pairs of lines, the old text is shown whole and then the new. */
const MOST_PAIRS = 1_000_000;

const linesOf = (text: string) => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

/** The lines of an edit, by their longest common subsequence. */
export function lineDiff(oldText: string, newText: string): DiffLine[] {
  const [a, b] = [linesOf(oldText), linesOf(newText)];
  const width = b.length + 1;
  const compare = a.length * b.length <= MOST_PAIRS;
  const table = new Uint16Array(compare ? (a.length + 1) * width : 0);
  const common = (i: number, j: number) => table[i * width + j] ?? 0;
  for (let i = a.length - 1; compare && i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      table[i * width + j] = a[i] === b[j] ? common(i + 1, j + 1) + 1 : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  const lines: DiffLine[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      lines.push({ change: "same", text: a[i++] ?? "" });
      j++;
    } else if (j === b.length || (i < a.length && common(i + 1, j) >= common(i, j + 1))) {
      lines.push({ change: "removed", text: a[i++] ?? "" });
    } else {
      lines.push({ change: "added", text: b[j++] ?? "" });
    }
  }
  return lines;
}

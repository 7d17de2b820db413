import { memo, type ReactNode } from "react";
import { piecesOf } from "../asks/marks";
import { baseName } from "../format/paths";
import type { Token, tokenize } from "../markdown/highlight";
import { highlighter } from "../markdown/highlighter";
import { useStore } from "../state/store";
import type { Line } from "./lines";
import { changedWords } from "./words";

const LONGEST_HIGHLIGHTED = 1_000;
const LONGEST_SHOWN = 10_000;

const tokens = new WeakMap<Line, Token[]>();

function tokensOf(line: Line, path: string, read: typeof tokenize): Token[] {
  if (!tokens.has(line)) {
    const language = baseName(path).split(".").at(-1)?.toLowerCase() ?? "";
    const side = line.block.filter(({ kind }) => kind !== (line.kind === "removed" ? "added" : "removed"));
    const found = read(
      side.map(({ text }) => (text.length > LONGEST_HIGHLIGHTED ? "" : text)),
      language,
    );
    for (const [index, member] of side.entries()) if (!tokens.has(member)) tokens.set(member, found[index] ?? []);
  }
  return tokens.get(line) ?? [];
}

/** Blanks stay as they are: lines wrap here, and code may be deeply indented. */
export function spelledOut(text: string): ReactNode[] {
  return piecesOf(text).map((piece, index) => {
    if (typeof piece === "string") return piece;
    if (/^[ \t]+$/.test(piece.raw)) return piece.raw;
    return (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one text never move
      <span key={index} className="diff-aside">
        {piece.name}
      </span>
    );
  });
}

export const Code = memo(function Code({ line, path }: { line: Line; path: string }) {
  const read = useStore(highlighter.state).module?.tokenize;
  const marks = line.partner && line.text.length <= LONGEST_SHOWN ? changedWords(line.text, line.partner.text) : [];
  // A Windows line end is worth showing only where it is what changed.
  const hidesEnd = line.text.endsWith("\r") && (!line.partner || line.partner.text.endsWith("\r"));
  const length = Math.min(line.text.length - Number(hidesEnd), LONGEST_SHOWN);

  let end = 0;
  const colours = (read ? tokensOf(line, path, read) : []).map((token) => {
    end += token.length;
    return { end, className: token.className };
  });
  const edges = [0, length, ...marks.flat(), ...colours.map((colour) => colour.end)].filter((at) => at <= length);
  const cuts = [...new Set(edges)].sort((a, b) => a - b);
  const parts = cuts.slice(0, -1).map((start, index) => {
    const Part = marks.some(([from, to]) => from <= start && start < to) ? "mark" : "span";
    return (
      <Part key={start} className={colours.find((colour) => start < colour.end)?.className || undefined}>
        {spelledOut(line.text.slice(start, cuts[index + 1]))}
      </Part>
    );
  });
  const rest = line.text.length - LONGEST_SHOWN;
  return (
    <code className="diff-code">
      {parts}
      {rest > 1 && <span className="diff-aside">{rest.toLocaleString("en")} more characters</span>}
      {line.unended && <span className="diff-aside">no line end</span>}
    </code>
  );
});

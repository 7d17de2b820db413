// biome-ignore-all lint/suspicious/noArrayIndexKey: an ask never changes, and its lines may be equal

import { memo, useEffect, useMemo } from "react";
import type { Ask } from "../api/types";
import { Code } from "../changes/Code";
import { type Line, linesOf, numberOf } from "../changes/lines";
import { CodeBlock } from "../markdown/CodeBlock";
import { highlighter } from "../markdown/highlighter";
import { Markdown } from "../markdown/Markdown";
import { hunksOf } from "./hunks";
import { LongText, SHOWN_AT_ONCE } from "./LongText";
import { hasMarks, lengthSpelledIn } from "./marks";
import { nothingHidden } from "./nothing-hidden";
import { Visible } from "./Visible";

/** Past these sizes all still shows, without colours. */
const MOST_COLOURED_LINES = 1_000;
const LONGEST_COLOURED_LINE = 1_000;

const SIGNS = { same: "", added: "+", removed: "−" };

const isLong = (text: string) => lengthSpelledIn(text, SHOWN_AT_ONCE) < text.length;

type Content = Exclude<Ask["content"], { type: "questions" }>;

export const AskContent = memo(
  function AskContent({ content }: { content: Content }) {
    switch (content.type) {
      case "command":
        return <Source text={content.command} language="bash" />;
      case "input":
        return <Source text={content.json} language="json" />;
      case "edit":
        return <Diff diff={content.diff} path={content.path} />;
      case "plan":
        if (content.markdown.trim() === "") return <p className="diff-note">The plan is empty.</p>;
        if (isLong(content.markdown)) return <Plain text={content.markdown} />;
        return <Markdown text={content.markdown.replaceAll("\r\n", "\n")} plugin={nothingHidden} />;
    }
  },
  // Each change to the card brings an equal copy.
  () => true,
);

function Plain({ text }: { text: string }) {
  return <LongText text={text} className="ask-code" />;
}

function Source({ text, language }: { text: string; language: string }) {
  return text.length > SHOWN_AT_ONCE || hasMarks(text) ? (
    <Plain text={text} />
  ) : (
    <CodeBlock code={text} language={language} />
  );
}

function Diff({ diff, path }: { diff: string; path: string }) {
  const hunks = useMemo(() => hunksOf(diff), [diff]);
  useEffect(highlighter.load, []);
  const size = hunks.reduce((sum, { lines }) => sum + lines.length, 0);
  if (diff === "") return <p className="diff-note">No line changes.</p>;
  if (size === 0 || size > MOST_COLOURED_LINES || isLong(diff)) return <Plain text={diff} />;
  return hunks.map((hunk, index) => (
    <div key={index} className="ask-hunk">
      {linesOf(hunk).map((line, position) => (
        <DiffLine key={position} line={line} path={path} />
      ))}
    </div>
  ));
}

function DiffLine({ line, path }: { line: Line; path: string }) {
  const isOrdinary = line.text.length <= LONGEST_COLOURED_LINE && !hasMarks(line.text.replace(/\r$/, ""));
  return (
    <div className="diff-line" data-kind={line.kind}>
      <span className="ask-gutter" data-number={numberOf(line)} data-sign={SIGNS[line.kind]} />
      {line.kind !== "same" && <span className="visually-hidden">{line.kind}: </span>}
      {isOrdinary ? (
        <Code line={line} path={path} />
      ) : (
        <code className="diff-code">
          <Visible text={line.text} room={SHOWN_AT_ONCE} />
        </code>
      )}
    </div>
  );
}

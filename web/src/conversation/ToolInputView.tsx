// biome-ignore-all lint/suspicious/noArrayIndexKey: these lists never change, and their items may be equal

import { Circle, CircleCheck, Contrast } from "lucide-react";
import { useMemo } from "react";
import { CodeBlock } from "../markdown/CodeBlock";
import { Markdown } from "../markdown/Markdown";
import { lineDiff } from "./line-diff";
import type { ToolInput } from "./tool-input";

type Edits = Extract<ToolInput, { view: "edits" }>["edits"];

const LINE_TAGS = { same: "span", removed: "del", added: "ins" } as const;

export function ToolInputView({ input }: { input: ToolInput }) {
  switch (input.view) {
    case "code":
      return <CodeBlock code={input.code} language={input.language} />;
    case "edits":
      return input.edits.map((edit, index) => <Diff key={index} {...edit} />);
    case "markdown":
      return (
        <div className="tool-prose">
          <Markdown text={input.text} />
        </div>
      );
    case "questions":
      return input.questions.map(({ question, options }, index) => (
        <div key={index} className="tool-prose">
          <strong>{question}</strong>
          <ol className="tool-options">
            {options.map(({ label, description }, position) => (
              <li key={position}>
                {label} <span className="quiet">{description}</span>
              </li>
            ))}
          </ol>
        </div>
      ));
    case "todos":
      return (
        <ul className="tool-prose tool-todos">
          {input.todos.map(({ text, status }, index) => {
            const Icon = status === "completed" ? CircleCheck : status === "in_progress" ? Contrast : Circle;
            return (
              <li key={index}>
                <Icon className="status-icon" role="img" aria-label={status.replace("_", " ")} />
                {text}
              </li>
            );
          })}
        </ul>
      );
    case "fields":
      return input.fields.length === 0 ? null : (
        <dl className="tool-fields">
          {input.fields.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      );
  }
}

function Diff({ before, after }: Edits[number]) {
  const lines = useMemo(() => lineDiff(before, after), [before, after]);
  return (
    <pre className="diff">
      {lines.map(({ change, text }, index) => {
        const Tag = LINE_TAGS[change];
        return <Tag key={index}>{text}</Tag>;
      })}
    </pre>
  );
}

export function EditSize({ edits }: { edits: Edits }) {
  const lines = useMemo(() => edits.flatMap(({ before, after }) => lineDiff(before, after)), [edits]);
  const count = (change: string) => lines.filter((line) => line.change === change).length;
  return (
    <span className="count">
      +{count("added")} −{count("removed")}
    </span>
  );
}

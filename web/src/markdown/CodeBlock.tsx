import { useEffect, useMemo } from "react";
import { useStore } from "../state/store";
import { CopyButton } from "../ui/CopyButton";
import { keepFlagsWhole } from "../ui/flags";
import { highlighter } from "./highlighter";

const LONGEST_HIGHLIGHTED = 30_000;

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const highlight = useStore(highlighter.state).module?.highlight;
  const wanted = language !== "" && code.length <= LONGEST_HIGHLIGHTED;
  useEffect(() => {
    if (wanted) highlighter.load();
  }, [wanted]);

  const text = code.replace(/\n$/, "");
  const content = useMemo(() => {
    const coloured = wanted && highlight ? highlight(text, language) : text;
    return wanted && language === "bash" ? keepFlagsWhole(coloured) : coloured;
  }, [wanted, highlight, text, language]);
  return (
    <div className="code-block">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        <code>{content}</code>
      </pre>
      <CopyButton text={text} label="Copy the code" />
    </div>
  );
}

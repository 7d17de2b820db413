import { type ReactNode, useEffect, useMemo } from "react";
import { createStore, useStore } from "../state/store";
import { CopyButton } from "../ui/CopyButton";

const LONGEST_HIGHLIGHTED = 30_000;

/** Null until the grammars have loaded. Code shows plain until then, and for good if they never do. */
const highlighter = createStore<((code: string, language: string) => ReactNode) | null>(null);

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const highlight = useStore(highlighter);
  const wanted = language !== "" && code.length <= LONGEST_HIGHLIGHTED;
  useEffect(() => {
    if (!wanted || highlight) return;
    import("./highlight").then(
      (loaded) => highlighter.set(loaded.highlight),
      () => {},
    );
  }, [wanted, highlight]);

  const text = code.replace(/\n$/, "");
  const content = useMemo(
    () => (wanted && highlight ? highlight(text, language) : text),
    [wanted, highlight, text, language],
  );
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

import "./markdown.css";
import { memo } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import rehypeSanitize from "rehype-sanitize";
import remarkGfm from "remark-gfm";
import { ExternalLink } from "../navigation/ExternalLink";
import { Boundary } from "../ui/Boundary";
import { CodeBlock } from "./CodeBlock";

/** Parsing more than this would freeze the page. */
const LONGEST_MARKDOWN = 100_000;

type RemarkPlugin = NonNullable<Options["remarkPlugins"]>[number];

interface TreeNode {
  type: string;
  children?: TreeNode[];
}

/** Claude writes `Vec<T>` and `<div>` in prose. The sanitiser would drop them, so they become text first. */
function htmlAsText() {
  return function visit(node: TreeNode) {
    if (node.type === "html") node.type = "text";
    node.children?.forEach(visit);
  };
}

const COMPONENTS: Components = {
  a: ({ href, children }) => (
    <ExternalLink href={href} title={href}>
      {children}
    </ExternalLink>
  ),
  // Loading an image would tell its host that the conversation was read.
  img: ({ src, alt }) => <ExternalLink href={src}>[image{alt ? `: ${alt}` : ""}]</ExternalLink>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  pre({ node }) {
    const code = node?.children[0];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    return (
      <CodeBlock code={text} language={/language-([\w+#-]+)/.exec(String(code.properties.className))?.[1] ?? ""} />
    );
  },
};

export const Markdown = memo(function Markdown({ text, plugin }: { text: string; plugin?: RemarkPlugin }) {
  const plain = <p className="plain-text">{text}</p>;
  return (
    <div className="markdown" dir="auto">
      {text.length > LONGEST_MARKDOWN ? (
        plain
      ) : (
        <Boundary fallback={plain}>
          <ReactMarkdown
            remarkPlugins={[[remarkGfm, { singleTilde: false }], htmlAsText, ...(plugin ? [plugin] : [])]}
            rehypePlugins={[rehypeSanitize]}
            components={COMPONENTS}
          >
            {text}
          </ReactMarkdown>
        </Boundary>
      )}
    </div>
  );
});

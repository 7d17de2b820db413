import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

const lowlight = createLowlight({ ...common, dockerfile });

/** `language` is a name or a file extension. The result is elements, never a string of HTML. */
export function highlight(code: string, language: string): ReactNode {
  if (!lowlight.registered(language)) return code;
  return toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs });
}

export interface Token {
  length: number;
  className: string;
}

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** The tokens of each line. They are read together, since a comment or a string may span several. */
export function tokenize(lines: string[], language: string): Token[][] {
  if (!lowlight.registered(language)) return [];
  const tokens: Token[][] = [[]];
  function visit(node: Node, className: string) {
    if (node.type === "element") {
      const own = [node.properties.className].flat().join(" ");
      for (const child of node.children) visit(child, own);
    } else if (node.type === "text") {
      node.value.split("\n").forEach(({ length }, index) => {
        if (index > 0) tokens.push([]);
        tokens.at(-1)?.push({ length, className });
      });
    }
  }
  for (const node of lowlight.highlight(language, lines.join("\n")).children) visit(node, "");
  return tokens;
}

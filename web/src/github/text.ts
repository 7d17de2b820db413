interface Node {
  type: string;
  value?: string;
  children?: Node[];
}

const TAGS: Record<string, "ins" | "del" | "span"> = { "+": "ins", "-": "del", " ": "span" };

/** The lines of a piece of a unified diff, each with the element that draws it. */
export function excerptLines(excerpt: string) {
  return excerpt
    .replace(/\n$/, "")
    .split("\n")
    .filter((line) => !line.startsWith("@@"))
    .map((line) => {
      const tag = TAGS[line.charAt(0)];
      return { tag: tag ?? "span", text: tag ? line.slice(1) : line };
    });
}

function isComment({ type, value = "" }: Node): boolean {
  const text = value.trim();
  return type === "text" && text.startsWith("<!--") && text.indexOf("-->") === text.length - "-->".length;
}

/** A remark plugin. Templates and bots leave HTML comments, which GitHub does not show either. */
export function withoutComments() {
  return function visit(node: Node) {
    node.children = node.children?.filter((child) => !isComment(child));
    node.children?.forEach(visit);
  };
}

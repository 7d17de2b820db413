import { spell } from "./marks";

interface Node {
  type: string;
  value?: string;
  url?: string;
  title?: string | null;
  meta?: string | null;
  children?: Node[];
  position?: { start: { offset: number }; end: { offset: number } };
}

const BLOCKS = ["definition", "footnoteDefinition", "table", "code"];

/** Whether drawing it would leave out some of what is written. */
function hides({ type, title, meta, children = [] }: Node): boolean {
  // Cells beyond the heading's are dropped.
  if (type === "table")
    return children.some((row) => (row.children?.length ?? 0) > (children[0]?.children?.length ?? 0));
  return Boolean(meta || title) || /definition|image|Reference/i.test(type);
}

/** A remark plugin for text that is to be approved. What Markdown would not draw stays as it was written. */
export function nothingHidden() {
  return (tree: Node, file: { toString(): string }) => {
    const source = String(file);
    function visit(node: Node) {
      const { position } = node;
      if (position && hides(node)) {
        const value = source.slice(position.start.offset, position.end.offset);
        Object.assign(node, { type: BLOCKS.includes(node.type) ? "code" : "text", value, children: undefined });
      }
      const words = node.children?.[0]?.value;
      const namesTarget = words && [words, `http://${words}`, `mailto:${words}`].includes(node.url ?? "");
      if (node.type === "link" && !namesTarget) node.children?.push({ type: "text", value: ` (${node.url})` });
      if (node.value) node.value = spell(node.value);
      node.children?.forEach(visit);
    }
    visit(tree);
  };
}

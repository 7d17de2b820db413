import { Children, cloneElement, isValidElement, type ReactNode } from "react";

/** Short enough to fit in one row of a card. */
const FLAG = /(?<!\S)(-[\w-]{1,25})/;

/** A browser ends a line after any hyphen, which would make `--force` read as `-- force`. */
export function keepFlagsWhole(command: ReactNode): ReactNode {
  return Children.map(command, (node) => {
    if (isValidElement<{ children?: ReactNode }>(node)) {
      return cloneElement(node, undefined, keepFlagsWhole(node.props.children));
    }
    if (typeof node !== "string") return node;
    return node.split(FLAG).map((part, index) =>
      index % 2 ? (
        // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one text never move
        <span key={index} className="unbroken">
          {part}
        </span>
      ) : (
        part
      ),
    );
  });
}

/** The server's hints put commands in backticks. */
export function Hint({ text }: { text?: string | null }) {
  return text?.split(/`([^`]+)`/).map((part, index) =>
    index % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no other identity
      <code key={index} className="hint-code">
        {part}
      </code>
    ) : (
      part
    ),
  );
}

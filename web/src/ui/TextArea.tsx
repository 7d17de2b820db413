import { type ComponentProps, useLayoutEffect, useRef } from "react";

/** Grows with its text, up to the `max-height` of its class. It starts with the caret at the end. */
export function TextArea({
  ref,
  ...rest
}: ComponentProps<"textarea"> & { value: string; ref?: { current: HTMLTextAreaElement | null } }) {
  const own = useRef<HTMLTextAreaElement>(null);
  const field = ref ?? own;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the height follows the text
  useLayoutEffect(() => {
    if (!field.current) return;
    const { style, scrollTop } = field.current;
    style.height = "0";
    style.height = `${field.current.scrollHeight}px`;
    field.current.scrollTop = scrollTop;
  }, [field, rest.value]);
  useLayoutEffect(
    () => field.current?.setSelectionRange(field.current.value.length, field.current.value.length),
    [field],
  );
  return <textarea ref={field} rows={1} dir="auto" {...rest} />;
}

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
    const box = field.current?.parentElement;
    if (!field.current || !box) return;
    const { style, scrollTop } = field.current;
    // Its box keeps its size meanwhile, or a list beside it would grow and lose its place.
    box.style.minHeight = `${box.offsetHeight}px`;
    style.height = "0";
    style.height = `${field.current.scrollHeight}px`;
    box.style.minHeight = "";
    field.current.scrollTop = scrollTop;
  }, [field, rest.value]);
  useLayoutEffect(
    () => field.current?.setSelectionRange(field.current.value.length, field.current.value.length),
    [field],
  );
  return <textarea ref={field} rows={1} dir="auto" {...rest} />;
}

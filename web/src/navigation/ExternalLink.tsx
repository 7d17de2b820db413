import type { ComponentProps } from "react";

/** Addresses come from transcripts. Anything but http(s) stays text. */
export function ExternalLink({
  href,
  ...rest
}: Pick<ComponentProps<"a">, "className" | "title" | "children" | "tabIndex"> & { href?: string | null }) {
  if (!href || !/^https?:\/\//i.test(href)) return <span {...rest} />;
  return <a {...rest} href={href} target="_blank" rel="noreferrer" draggable={false} />;
}

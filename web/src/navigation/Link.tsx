import type { ComponentProps, MouseEvent } from "react";
import { useStore } from "../state/store";
import { navigate, route } from "./navigate";
import { changeRoute, formatRoute, type Route } from "./route";

/** A real link, so that it opens in a new tab too. A plain click stays in the page. */
export function Link({ to, onClick, ...rest }: { to: Partial<Route> } & ComponentProps<"a">) {
  const href = useStore(route, (current) => formatRoute(changeRoute(current, to)));
  function follow(event: MouseEvent<HTMLAnchorElement>) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    onClick?.(event);
    navigate(to);
  }
  return <a {...rest} href={href} draggable={false} onClick={follow} />;
}

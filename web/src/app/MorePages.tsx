import * as Menu from "@radix-ui/react-dropdown-menu";
import { ChartColumn, Menu as MenuIcon, ScrollText, Settings } from "lucide-react";
import { Link } from "../navigation/Link";
import { navigate, route } from "../navigation/navigate";
import { PAGE_NAMES } from "../navigation/route";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";

const PAGES = [
  { page: "usage", icon: ChartColumn, keys: "G C" },
  { page: "audit", icon: ScrollText, keys: "G U" },
  { page: "settings", icon: Settings, keys: "G S" },
] as const;

/** The pages that have no tab. A phone's header has room for one button, so there they share a menu. */
export function MorePages() {
  const shown = useStore(route, (now) => now.page);
  if (!useStore(isPhone)) {
    return PAGES.map(({ page, icon: Icon, keys }) => (
      <Link
        key={page}
        className="icon-button"
        to={{ page, card: "" }}
        aria-label={PAGE_NAMES[page]}
        title={`${PAGE_NAMES[page]} (${keys})`}
        aria-current={page === shown && "page"}
      >
        <Icon />
      </Link>
    ));
  }
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger
        className="icon-button"
        aria-label="More pages"
        aria-current={PAGES.some(({ page }) => page === shown) && "page"}
      >
        <MenuIcon />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu" align="end" sideOffset={6} collisionPadding={8}>
          {PAGES.map(({ page, icon: Icon }) => (
            <Menu.Item key={page} className="menu-item" onSelect={() => navigate({ page, card: "" })}>
              <Icon />
              {PAGE_NAMES[page]}
            </Menu.Item>
          ))}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

import {
  Bell,
  DatabaseBackup,
  Fence,
  Folder,
  GitPullRequest,
  type LucideIcon,
  SlidersHorizontal,
  Smartphone,
  Type,
  Zap,
} from "lucide-react";
import { navigate, route } from "../navigation/navigate";
import { createStore } from "../state/store";

/** In the page's order. `words` are what else a person may search for. */
export const SECTIONS: { title: string; icon: LucideIcon; words: string }[] = [
  { title: "General", icon: SlidersHorizontal, words: "editor" },
  { title: "Titles", icon: Type, words: "retitle subject model" },
  { title: "Hooks", icon: Zap, words: "install" },
  { title: "Gates", icon: Fence, words: "rules presets" },
  { title: "Notifications", icon: Bell, words: "quiet hours ntfy pushover slack discord webhook desktop" },
  { title: "Devices", icon: Smartphone, words: "pair a device phone revoke" },
  { title: "GitHub", icon: GitPullRequest, words: "gh login quota rate limit pull requests" },
  { title: "History", icon: DatabaseBackup, words: "kept copies budget backup disk" },
  { title: "Projects", icon: Folder, words: "folders issues" },
];

export const sectionName = (title: string) => title.toLowerCase();

/** Counts them, since the address does not change when one section is chosen twice. */
export const jumps = createStore(0);

export function showSection(title: string) {
  const how = route.get().page === "settings" ? "replace" : "push";
  navigate({ page: "settings", card: "", section: sectionName(title) }, how);
  jumps.set(jumps.get() + 1);
}

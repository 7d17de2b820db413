import {
  Bell,
  DatabaseBackup,
  Fence,
  Folder,
  GitPullRequest,
  KeyRound,
  type LucideIcon,
  Server,
  SlidersHorizontal,
  Smartphone,
  Type,
  User,
  Users,
  Zap,
} from "lucide-react";
import { navigate, route } from "../navigation/navigate";
import { createStore } from "../state/store";
import { isHub } from "../team/hub";

/** In the page's order. `words` are what else a person may search for. */
type Sections = { title: string; icon: LucideIcon; words: string }[];

const OF_HUB: Sections = [
  { title: "Machines", icon: Server, words: "add join remove" },
  { title: "People", icon: Users, words: "invite roles" },
  { title: "Account", icon: User, words: "password sign out" },
  { title: "Access", icon: KeyRound, words: "api tokens sessions revoke" },
];
const OF_MACHINE: Sections = [
  { title: "General", icon: SlidersHorizontal, words: "editor" },
  { title: "Titles", icon: Type, words: "retitle subject model" },
  { title: "Hooks", icon: Zap, words: "install" },
  { title: "Gates", icon: Fence, words: "rules presets" },
  { title: "Notifications", icon: Bell, words: "quiet hours ntfy pushover slack discord webhook desktop" },
  { title: "Devices", icon: Smartphone, words: "pair a device phone revoke" },
  { title: "Team", icon: Users, words: "hub join share leave control" },
  { title: "GitHub", icon: GitPullRequest, words: "gh login quota rate limit pull requests" },
  { title: "History", icon: DatabaseBackup, words: "kept copies budget backup disk" },
  { title: "Projects", icon: Folder, words: "folders issues" },
];
export const SECTIONS = isHub ? OF_HUB : OF_MACHINE;

export const sectionName = (title: string) => title.toLowerCase();

/** Counts them, since the address does not change when one section is chosen twice. */
export const jumps = createStore(0);

export function showSection(title: string) {
  const how = route.get().page === "settings" ? "replace" : "push";
  navigate({ page: "settings", card: "", section: sectionName(title) }, how);
  jumps.set(jumps.get() + 1);
}

import { GitMerge, GitPullRequestCreate, Link2, Link2Off, ListX, MessageSquareShare, Upload } from "lucide-react";
import type { Card, CardAction } from "../api/types";
import { overlay } from "../app/overlay";
import type { Control } from "../card/actions";
import { branchIsProposed } from "./choice";

const opening = (action: CardAction) => ({
  action,
  run: (card: Card) => overlay.set({ kind: "pull-request", action, card }),
});

export const PULL_REQUEST_CONTROLS: Control[] = [
  {
    ...opening("open_pull_request"),
    label: "Open a pull request…",
    icon: GitPullRequestCreate,
    key: "Shift+o",
    fits: (card) => !branchIsProposed(card),
  },
  { ...opening("open_pull_request"), label: "Push…", icon: Upload, key: "Shift+o", fits: branchIsProposed },
  { ...opening("send_checks"), label: "Send failing checks…", icon: ListX, key: "Shift+f" },
  { ...opening("send_threads"), label: "Send review comments…", icon: MessageSquareShare, key: "Shift+r" },
  // Not M, which begins the message of a denial: its Enter would merge if the ask had just gone.
  { ...opening("merge"), label: "Merge…", icon: GitMerge, key: "Shift+a" },
];

export const LINK_CONTROLS: Control[] = [
  { ...opening("link_pull_request"), label: "Link a pull request…", icon: Link2, key: "Shift+l" },
  { ...opening("dismiss_pull_request"), label: "Dismiss a pull request…", icon: Link2Off, key: "Shift+d" },
];

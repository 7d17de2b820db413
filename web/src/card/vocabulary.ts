// The word, icon and colour for each state, so that every view says it the same way.

import {
  Archive,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleStop,
  CircleX,
  ClipboardList,
  Contrast,
  Fence,
  FolderLock,
  Hourglass,
  type LucideIcon,
  MessageCircle,
  MessageCircleQuestionMark,
  ShieldAlert,
} from "lucide-react";
import type { Card, Column, Operation, Reason } from "../api/types";

export type Tone = "attention" | "wrong" | "working" | "neutral";

export interface Look {
  label: string;
  icon: LucideIcon;
  tone: Tone;
}

export const COLUMNS: Record<Column, Look & { empty?: string; refusal?: string }> = {
  backlog: { label: "Backlog", icon: CircleDashed, tone: "neutral", empty: "Nothing waits to start" },
  in_progress: {
    label: "In Progress",
    icon: Contrast,
    tone: "working",
    empty: "Nothing is running",
    refusal: "A card comes here by itself when Claude starts to work.",
  },
  waiting: { label: "Waiting", icon: CirclePause, tone: "attention", empty: "Nothing waits for you" },
  in_review: { label: "In Review", icon: CircleDot, tone: "neutral", empty: "No open pull requests" },
  done: { label: "Done", icon: CircleCheck, tone: "neutral", empty: "Nothing finished lately" },
  archive: { label: "Archive", icon: Archive, tone: "neutral" },
};

export const REASONS: Record<Reason, Look> = {
  permission: { label: "Permission", icon: ShieldAlert, tone: "attention" },
  question: { label: "Question", icon: MessageCircleQuestionMark, tone: "attention" },
  plan: { label: "Plan to approve", icon: ClipboardList, tone: "attention" },
  gate: { label: "Held at a gate", icon: Fence, tone: "attention" },
  trust: { label: "Trust this folder", icon: FolderLock, tone: "attention" },
  rate_limit: { label: "Rate limited", icon: Hourglass, tone: "wrong" },
  error: { label: "Error", icon: CircleAlert, tone: "wrong" },
  crashed: { label: "Crashed", icon: CircleX, tone: "wrong" },
  your_turn: { label: "Your turn", icon: MessageCircle, tone: "neutral" },
  interrupted: { label: "Interrupted", icon: CircleStop, tone: "neutral" },
};

export const OPERATIONS: Record<Operation, string> = {
  starting: "Starting",
  resuming: "Resuming",
  interrupting: "Interrupting",
  stopping: "Stopping",
  forking: "Forking",
  rewinding: "Going back",
  cleaning_up: "Cleaning up",
  pushing: "Pushing",
  merging: "Merging",
};

export function lookOf(card: Card): Look {
  const look = card.reason ? REASONS[card.reason] : COLUMNS[card.column];
  if (look.tone === "wrong" || look.tone === "working") return look;
  // Amber is only for what needs a person now.
  return { ...look, tone: card.needs_you ? "attention" : "neutral" };
}

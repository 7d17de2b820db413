// The word, icon and colour for all that GitHub says of a pull request, so that every view says it the same way.

import {
  Check,
  CircleSlash,
  Contrast,
  Eye,
  FilePen,
  GitMerge,
  GitMergeConflict,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  MessageSquare,
  ThumbsUp,
  X,
} from "lucide-react";
import type { PullRequest, Schemas } from "../api/types";
import type { Look } from "../card/vocabulary";
import { counted } from "../format/numbers";

/** `brief` is for a card, where room is short. */
export type Fact = Look & { brief: string };

const STATES: Record<PullRequest["state"] | "draft", Look> = {
  unknown: { label: "Pull request", icon: GitPullRequest, tone: "neutral" },
  open: { label: "Open", icon: GitPullRequest, tone: "neutral" },
  draft: { label: "Draft", icon: GitPullRequestDraft, tone: "neutral" },
  merged: { label: "Merged", icon: GitMerge, tone: "neutral" },
  closed: { label: "Closed", icon: GitPullRequestClosed, tone: "neutral" },
};

export const CHECKS: Record<Schemas["CheckState"], Look> = {
  failed: { label: "failed", icon: X, tone: "wrong" },
  running: { label: "running", icon: Contrast, tone: "working" },
  passed: { label: "passed", icon: Check, tone: "neutral" },
  skipped: { label: "skipped", icon: CircleSlash, tone: "neutral" },
};

export const REVIEWS: Record<Schemas["ReviewDecision"] | Schemas["ReviewVerdict"], Look> = {
  approved: { label: "Approved", icon: ThumbsUp, tone: "neutral" },
  changes_requested: { label: "Changes requested", icon: FilePen, tone: "attention" },
  review_required: { label: "Review needed", icon: Eye, tone: "neutral" },
  commented: { label: "Commented", icon: MessageSquare, tone: "neutral" },
  dismissed: { label: "Dismissed", icon: CircleSlash, tone: "neutral" },
};

const CONFLICTS: Look = { label: "Conflicts", icon: GitMergeConflict, tone: "attention" };

export const isFinished = ({ state }: PullRequest) => state === "merged" || state === "closed";

export const shortCommit = (commit: string) => commit.slice(0, 7);

export function stateOf({ state, standing }: PullRequest): Look {
  return STATES[state === "open" && standing?.is_draft ? "draft" : state];
}

/** The worst state that any check is in. Skipped ones count for nothing. */
function checksFact(counts: Schemas["CheckCounts"]): Fact | undefined {
  const state = (["failed", "running", "passed"] as const).find((name) => counts[name] > 0);
  if (!state) return undefined;
  const [count, total] = [counts[state], counts.failed + counts.running + counts.passed];
  const part = count < total ? `${count} of ` : "";
  const brief = count < total ? `${count}/${total} ${state}` : `${count} ${state}`;
  return { ...CHECKS[state], label: `${part}${counted(total, "check")} ${state}`, brief };
}

/** Where an open pull request stands. What may no longer be true has no colour. */
export function factsOf(pr: PullRequest): Fact[] {
  if (isFinished(pr) || !pr.standing) return [];
  const { checks, review, unresolved_threads: threads, has_conflicts, is_draft } = pr.standing;
  const plain = (look: Look) => ({ ...look, brief: look.label });
  const facts: (Fact | false | null | undefined)[] = [
    checksFact(checks),
    // Nobody is expected to review a draft.
    review && !(is_draft && review === "review_required") && plain(REVIEWS[review]),
    threads > 0 && { ...REVIEWS.commented, label: counted(threads, "unresolved thread"), brief: String(threads) },
    has_conflicts && plain(CONFLICTS),
  ];
  return facts.flatMap((fact) => (fact ? { ...fact, tone: pr.stale ? "neutral" : fact.tone } : []));
}

/** Changes when there is reason to read the pull request again. */
export function versionOf({ state, standing, stale }: PullRequest): string {
  return JSON.stringify([state, standing, stale !== null]);
}

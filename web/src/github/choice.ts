// Which of a card's pull requests is meant, and what it is called there.

import type { Card, CardAction, PullRequest } from "../api/types";
import { baseName } from "../format/paths";
import { isFinished } from "./standing";

const same = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

export const fullName = ({ repo, number }: Pick<PullRequest, "repo" | "number">) => `${repo}#${number}`;

/** The server does not name a card's repository, so this goes by the best sign of it. */
function ownRepository({ pull_requests: all, issue, project, branch }: Card): string | undefined {
  const own =
    all.find(({ repo }) => same(baseName(repo), baseName(project ?? ""))) ??
    all.find(({ origin }) => origin === "branch") ??
    issue ??
    all.find(({ standing }) => standing?.head_branch === branch);
  return own?.repo;
}

/** What goes before the number: nothing in the card's own repository, and the owner only where names clash. */
export function placeOf(card: Card, { repo }: PullRequest): string {
  if (same(repo, ownRepository(card) ?? "")) return "";
  const clashes = card.pull_requests.some((pr) => !same(pr.repo, repo) && same(baseName(pr.repo), baseName(repo)));
  return clashes ? repo : baseName(repo);
}

export const nameOf = (card: Card, pr: PullRequest) => `${placeOf(card, pr)}#${pr.number}`;

/** Open ones first, and then the latest. */
export function byRelevance({ pull_requests: all }: Card): PullRequest[] {
  return all.toReversed().sort((a, b) => Number(isFinished(a)) - Number(isFinished(b)));
}

export function branchIsProposed({ pull_requests: all, branch }: Card): boolean {
  return all.some(({ state, standing }) => state === "open" && standing?.head_branch === branch);
}

/** Whether the action has anything to work on in this pull request. */
export function concerns(action: CardAction, pr: PullRequest): boolean {
  if (action === "dismiss_pull_request") return true;
  if (isFinished(pr)) return false;
  const { checks, review, unresolved_threads: threads = 0 } = pr.standing ?? {};
  if (action === "send_checks") return Boolean(checks?.failed);
  return action !== "send_threads" || threads > 0 || review === "changes_requested";
}

/** With none that it concerns, the server gets to say why. */
export function candidatesFor(action: CardAction, card: Card): PullRequest[] {
  const all = byRelevance(card);
  const concerned = all.filter((pr) => concerns(action, pr));
  return concerned.length > 0 ? concerned : all;
}

function looksReady({ standing }: PullRequest): boolean {
  if (!standing || standing.is_draft || standing.has_conflicts) return false;
  const { checks, review, unresolved_threads: threads } = standing;
  return checks.failed + checks.running + threads === 0 && (review ?? "approved") === "approved";
}

/** The one allowed action that plainly comes next, if Claude is not at work and nothing else asks for the person. */
export function nextStep(card: Card): { action: CardAction; pr?: PullRequest } | undefined {
  if (card.blocked || card.operation || card.column === "in_progress" || card.column === "archive") return undefined;
  const open = byRelevance(card).filter(({ state, stale }) => state === "open" && !stale);
  for (const action of ["send_checks", "send_threads", "merge"] as const) {
    const pr = open.find((one) => (action === "merge" ? looksReady(one) : concerns(action, one)));
    if (pr && card.actions.includes(action)) return { action, pr };
  }
  const isMerged = card.column === "done" && card.pull_requests.some(({ state }) => state === "merged");
  const hasLeftovers = card.worktree !== null || card.terminals.length > 0;
  return isMerged && hasLeftovers && card.actions.includes("cleanup") ? { action: "cleanup" } : undefined;
}

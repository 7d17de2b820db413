// Whether a pull request can be merged.

/** @import { PullRequest, Repository, Review } from "./types.ts" */
import { outcome } from "./checks.js";
import * as git from "./git.js";

/** @param {Repository} repo */
export const canWrite = (repo) => ["ADMIN", "MAINTAIN", "WRITE"].includes(repo.viewerPermission);

/** @param {Repository} repo */
export function allowedMethods(repo) {
  const allowed = { MERGE: repo.mergeCommitAllowed, SQUASH: repo.squashMergeAllowed, REBASE: repo.rebaseMergeAllowed };
  return Object.entries(allowed).flatMap(([method, isAllowed]) => (isAllowed ? [method] : []));
}

/** @param {Review[]} reviews */
const lastOfEachAuthor = (reviews) => [...new Map(reviews.map((review) => [review.author, review])).values()];

/** @param {PullRequest} pull */
export const latestReviews = (pull) =>
  lastOfEachAuthor(pull.reviews.filter(({ state }) => state !== "PENDING")).filter(
    ({ author }) => !author || !pull.reviewRequests.includes(author),
  );

/** @param {PullRequest} pull */
export const opinions = (pull) =>
  lastOfEachAuthor(pull.reviews.filter(({ state }) => state !== "PENDING" && state !== "COMMENTED")).filter(
    ({ state }) => state !== "DISMISSED",
  );

/**
 * Null where no review is required, whatever the reviews say.
 * @type {(repo: Repository, pull: PullRequest) => string | null}
 */
export function reviewDecision(repo, pull) {
  if (pull.reviewDecision || !repo.requiresReview) return pull.reviewDecision ?? null;
  const given = ["CHANGES_REQUESTED", "APPROVED"].find((state) => opinions(pull).some((each) => each.state === state));
  return given ?? "REVIEW_REQUIRED";
}

/** @type {(repo: Repository, pull: PullRequest) => string} */
export function mergeable(repo, pull) {
  if (pull.mergeable) return pull.mergeable;
  if (pull.state !== "OPEN") return "UNKNOWN";
  const base = repo.refs[pull.baseRefName];
  return repo.git && base && git.conflicts(repo.git, base, pull.headRefOid) ? "CONFLICTING" : "MERGEABLE";
}

/**
 * What the base branch's protection has against it.
 * @type {(repo: Repository, pull: PullRequest) => string | null}
 */
export function objection(repo, pull) {
  const check = repo.checks[pull.headRefOid]?.find((check) => check.isRequired && outcome(check) !== "SUCCESS");
  if (check) {
    const how = outcome(check) === "FAILURE" ? "failing" : "in progress";
    return `Required status check "${"name" in check ? check.name : check.context}" is ${how}.`;
  }
  if (!["APPROVED", null].includes(reviewDecision(repo, pull))) {
    return "At least 1 approving review is required by reviewers with write access.";
  }
  return ["BLOCKED", "BEHIND"].includes(pull.mergeStateStatus ?? "") ? "Repository rule violations found" : null;
}

/** @type {(repo: Repository, pull: PullRequest) => string} */
export function mergeStateStatus(repo, pull) {
  if (pull.mergeStateStatus) return pull.mergeStateStatus;
  const verdict = mergeable(repo, pull);
  if (verdict !== "MERGEABLE") return verdict === "CONFLICTING" ? "DIRTY" : "UNKNOWN";
  if (objection(repo, pull)) return "BLOCKED";
  return repo.checks[pull.headRefOid]?.some((check) => outcome(check) !== "SUCCESS") ? "UNSTABLE" : "CLEAN";
}

/**
 * The issues that its description says it closes.
 * @param {Repository} repo @param {PullRequest} pull
 */
export function closedBy(repo, pull) {
  const mentions = pull.body.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +([\w.-]+\/[\w.-]+)?#(\d+)/gi);
  const here = [...mentions].filter(([, name]) => !name || name === repo.nameWithOwner);
  return pull.baseRefName === repo.defaultBranch ? here.flatMap(([, , number = ""]) => repo.issues[number] ?? []) : [];
}

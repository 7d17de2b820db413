// Pull requests, with their reviews and threads.

/** @import { Fields, PullRequest, Repository, Review } from "./types.ts" */
/** @import { Order } from "./nodes.js" */
import { commitView, rollupView } from "./checks.js";
import * as git from "./git.js";
import { commentView, issueView, sharedFields } from "./issues.js";
import * as merging from "./merging.js";
import { identity, ordered, ownerOf, urlOf, user } from "./nodes.js";
import { refView, repositoryView } from "./repositories.js";
import { madeUpOid, repositoryAt } from "./state.js";

/** @typedef {{ states?: string[], headRefName?: string, baseRefName?: string, orderBy?: Order }} Filter */

/** @type {(repo: Repository, filter: Filter) => PullRequest[]} */
export function pullRequestsIn(repo, { states, headRefName, baseRefName, orderBy }) {
  const fits = (/** @type {PullRequest} */ pull) =>
    (states?.includes(pull.state) ?? true) &&
    (headRefName ?? pull.headRefName) === pull.headRefName &&
    (baseRefName ?? pull.baseRefName) === pull.baseRefName;
  return ordered(Object.values(repo.pullRequests).filter(fits), orderBy);
}

/** @type {(repo: Repository, pull: PullRequest) => Fields} */
export function pullRequestView(repo, pull) {
  const url = `${urlOf(repo)}/pull/${pull.number}`;
  const head = repositoryAt(pull.headRepository);
  const reviewView = (/** @type {Review} */ review) => ({
    submittedAt: review.state === "PENDING" ? null : pull.createdAt,
    authorCanPushToRepository: true,
    ...commentView(pull, `${url}#pullrequestreview-${pull.reviews.indexOf(review) + 1}`, review),
  });
  return {
    ...identity("PullRequest", repo, pull.number, () => pullRequestView(repo, pull)),
    permalink: url,
    checksUrl: `${url}/checks`,
    additions: 1,
    deletions: 0,
    changedFiles: 1,
    maintainerCanModify: false,
    viewerCanMergeAsAdmin: repo.viewerPermission === "ADMIN",
    viewerCanUpdate: merging.canWrite(repo),
    viewerCanDeleteHeadRef: Boolean(head?.refs[pull.headRefName] && merging.canWrite(head) && pull.state !== "OPEN"),
    canBeRebased: () => merging.mergeable(repo, pull) === "MERGEABLE",
    ...sharedFields(repo, pull, url),
    merged: pull.state === "MERGED",
    mergeCommit: pull.mergeCommit && commitView(repo, pull.mergeCommit),
    baseRepository: () => repositoryView(repo),
    baseRef: () => refView(repo, pull.baseRefName),
    baseRefOid: repo.refs[pull.baseRefName] ?? madeUpOid(pull.baseRefName),
    headRepository: () => head && repositoryView(head),
    headRepositoryOwner: head && user(ownerOf(head)),
    headRef: () => head && refView(head, pull.headRefName),
    isCrossRepository: pull.headRepository !== repo.key,
    mergeable: () => merging.mergeable(repo, pull),
    mergeStateStatus: () => merging.mergeStateStatus(repo, pull),
    reviewDecision: () => merging.reviewDecision(repo, pull),
    isMergeQueueEnabled: repo.hasMergeQueue,
    mergeQueue: mergeQueueView(repo),
    mergeQueueEntry: () => queueEntryView(repo, pull),
    commits: () => commitsOf(repo, pull).map((oid) => ({ commit: commitView(repo, oid) })),
    statusCheckRollup: () => rollupView(repo, pull.headRefOid),
    closingIssuesReferences: () => merging.closedBy(repo, pull).map((issue) => issueView(repo, issue)),
    reviews: (/** @type {Filter} */ { states }) =>
      pull.reviews.filter((review) => states?.includes(review.state) ?? true).map(reviewView),
    latestReviews: () => merging.latestReviews(pull).map(reviewView),
    latestOpinionatedReviews: () => merging.opinions(pull).map(reviewView),
    reviewRequests: pull.reviewRequests.map((name) => ({ asCodeOwner: false, requestedReviewer: reviewer(name) })),
    reviewThreads: () => pull.reviewThreads.map((_, index) => threadView(repo, pull, index)),
  };
}

/** @param {Repository} repo */
export const mergeQueueView = (repo) =>
  repo.hasMergeQueue ? { id: `MergeQueue_${repo.key}`, url: `${urlOf(repo)}/queue/${repo.defaultBranch}` } : null;

/** @type {(repo: Repository, pull: PullRequest) => Fields | null} */
export function queueEntryView(repo, pull) {
  const queued = pullRequestsIn(repo, { states: ["OPEN"] }).filter((each) => each.isInMergeQueue);
  if (!queued.includes(pull)) return null;
  return {
    id: `MergeQueueEntry_${pull.number}`,
    state: "QUEUED",
    position: queued.indexOf(pull) + 1,
    enqueuedAt: pull.updatedAt,
    pullRequest: () => pullRequestView(repo, pull),
  };
}

/** @type {(repo: Repository, pull: PullRequest) => string[]} */
function commitsOf({ git: dir, refs }, { baseRefName, headRefOid }) {
  const base = refs[baseRefName];
  const all = dir && base && git.hasCommit(dir, headRefOid) ? git.commitsBetween(dir, base, headRefOid) : [];
  return all.length > 0 ? all : [headRefOid];
}

/** @param {string} name */
function reviewer(name) {
  const [organization, slug] = name.split("/");
  if (!slug) return user(name);
  return { __typename: "Team", name: slug, slug, combinedSlug: name, organization: { login: organization } };
}

/** @type {(repo: Repository, pull: PullRequest, index: number) => Fields} */
function threadView(repo, pull, index) {
  const { comments = [{ body: "Please look at this." }], ...thread } = pull.reviewThreads[index] ?? {};
  const { path = "README.md", line = 1, isOutdated = false, isResolved = false } = thread;
  const place = { path, line: isOutdated ? null : line, originalLine: line };
  return {
    ...identity("PullRequestReviewThread", repo, `${pull.number}/${index}`, () => threadView(repo, pull, index)),
    diffSide: "RIGHT",
    subjectType: line === null ? "FILE" : "LINE",
    isCollapsed: isResolved,
    isResolved,
    isOutdated,
    ...thread,
    ...place,
    comments: comments.map((comment, at) => ({
      ...place,
      outdated: isOutdated,
      state: "SUBMITTED",
      diffHunk: "@@ -0,0 +1 @@\n+a line",
      ...commentView(pull, `${urlOf(repo)}/pull/${pull.number}#discussion_r${index * 1000 + at + 1}`, comment),
    })),
  };
}

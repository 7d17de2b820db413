// Repositories and their branches.

/** @import { Fields, Repository } from "./types.ts" */
/** @import { Filter } from "./pull-requests.js" */
import { commitView } from "./checks.js";
import * as git from "./git.js";
import { issueView } from "./issues.js";
import { allowedMethods } from "./merging.js";
import { identity, ordered, ownerOf, Refusal, urlOf, user } from "./nodes.js";
import { mergeQueueView, pullRequestsIn, pullRequestView } from "./pull-requests.js";
import { repositoriesOn, repositoryAt, state } from "./state.js";

/** @type {(repo: Repository) => Fields} */
export function repositoryView(repo) {
  const parent = repositoryAt(repo.parent);
  const forks = repositoriesOn(repo.host).filter((other) => other.parent === repo.key);
  /** @param {number} number */
  const issue = (number) => repo.issues[number] && issueView(repo, repo.issues[number]);
  /** @param {number} number */
  const pull = (number) => repo.pullRequests[number] && pullRequestView(repo, repo.pullRequests[number]);
  return {
    ...identity("Repository", repo, "", () => repositoryView(repo)),
    isArchived: false,
    isPrivate: false,
    hasIssuesEnabled: true,
    autoMergeAllowed: false,
    viewerCanAdminister: repo.viewerPermission === "ADMIN",
    viewerDefaultMergeMethod: allowedMethods(repo)[0],
    ...repo,
    name: repo.nameWithOwner.split("/")[1],
    owner: user(ownerOf(repo)),
    url: urlOf(repo),
    isFork: repo.parent !== null,
    parent: () => parent && repositoryView(parent),
    forkCount: forks.length,
    forks: (/** @type {{ affiliations?: string[] }} */ { affiliations }) =>
      forks.filter((fork) => !affiliations || ownerOf(fork) === state.viewer).map(repositoryView),
    mergeQueue: mergeQueueView(repo),
    defaultBranchRef: () => refView(repo, repo.defaultBranch),
    ref: (/** @type {{ qualifiedName: string }} */ { qualifiedName }) => refView(repo, branchIn(qualifiedName)),
    refs: () => Object.keys(repo.refs).flatMap((name) => refView(repo, name) ?? []),
    object: (/** @type {{ oid?: string, expression?: string }} */ { oid, expression = "" }) => {
      const wanted = oid ?? repo.refs[branchIn(expression)] ?? expression;
      return hasCommit(repo, wanted) ? commitView(repo, wanted) : null;
    },
    issue: byNumber("an Issue", issue),
    pullRequest: byNumber("a PullRequest", pull),
    issueOrPullRequest: byNumber("an issue or pull request", (number) => issue(number) ?? pull(number)),
    issues: (/** @type {Filter} */ { states, orderBy }) =>
      ordered(Object.values(repo.issues), orderBy)
        .filter((each) => !each.isDeleted && (states?.includes(each.state) ?? true))
        .map((each) => issueView(repo, each)),
    pullRequests: (/** @type {Filter} */ filter) =>
      pullRequestsIn(repo, filter).map((each) => pullRequestView(repo, each)),
  };
}

/** @type {(repo: Repository, name: string) => Fields | null} */
export function refView(repo, name) {
  const oid = repo.refs[name];
  if (!oid) return null;
  return {
    ...identity("Ref", repo, name, () => refView(repo, name) ?? {}),
    name,
    prefix: "refs/heads/",
    target: commitView(repo, oid),
    repository: () => repositoryView(repo),
    associatedPullRequests: (/** @type {Filter} */ filter) =>
      repositoriesOn(repo.host).flatMap((base) =>
        pullRequestsIn(base, { ...filter, headRefName: name })
          .filter((pull) => pull.headRepository === repo.key)
          .map((pull) => pullRequestView(base, pull)),
      ),
  };
}

/** @param {string} ref */
const branchIn = (ref) => ref.replace(/^refs\/heads\//, "");

/** @type {(what: string, find: (number: number) => Fields | undefined) => (args: { number: number }) => Fields} */
function byNumber(what, find) {
  return ({ number }) => {
    const found = find(number);
    if (!found || found.isDeleted)
      throw new Refusal("NOT_FOUND", `Could not resolve to ${what} with the number of ${number}.`);
    return found;
  };
}

/** @type {(repo: Repository, oid: string) => boolean} */
function hasCommit(repo, oid) {
  const heads = Object.values(repo.pullRequests).map((pull) => pull.headRefOid);
  const isNamed = [...heads, ...Object.values(repo.refs), ...Object.keys(repo.checks)].includes(oid);
  return isNamed || (repo.git !== null && git.hasCommit(repo.git, oid));
}

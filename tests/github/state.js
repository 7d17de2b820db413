// What GitHub holds, and how a test changes it.

/** @import { Fields, Issue, Patch, PullRequest, Repository, State } from "./types.ts" */
import { createHash } from "node:crypto";
import * as git from "./git.js";

export const GITHUB = "github.com";
export const ENTERPRISE = "github.example.com";

/** @type {State} */
export const state = {
  viewer: "dev",
  token: "gho_mock",
  quota: { limit: 5000, used: 0, reset: 0 },
  repositories: {},
};

let lastJob = 1000;

/** GitHub's times have whole seconds. */
export const now = (time = Date.now()) => new Date(time).toISOString().replace(/\.\d+/, "");

/** @param {string} seed */
export const madeUpOid = (seed) => createHash("sha1").update(seed).digest("hex");

/** @type {(a: string, b: string) => boolean} */
export const sameName = (a, b) => a.toLowerCase() === b.toLowerCase();

/** @param {string} host */
export const repositoriesOn = (host) =>
  Object.values(state.repositories).filter((repo) => repo.host === host && !repo.isDeleted);

/** @type {(host: string, name: string) => Repository | undefined} */
export function findRepository(host, name) {
  const all = repositoriesOn(host);
  return all.find((repo) => sameName(repo.nameWithOwner, name)) ?? all.find((repo) => sameName(nameIn(repo.key), name));
}

/** @param {string | null} key */
export function repositoryAt(key) {
  const repo = key ? state.repositories[key] : undefined;
  return repo?.isDeleted ? undefined : repo;
}

/** @param {string} key */
const nameIn = (key) => key.split("/").slice(-2).join("/");

/**
 * Objects are merged, and all else is replaced. What is named for the first time is made, with defaults.
 * @param {Patch<State>} changes
 */
export function patch({ repositories = {}, ...rest }) {
  merge(state, rest);
  const entries = /** @type {[string, Patch<Repository>][]} */ (Object.entries(repositories));
  for (const [key, { pullRequests, issues, ...fields }] of entries) {
    state.repositories[key] ??= newRepository(key, fields.defaultBranch ?? "main");
    merge(state.repositories[key], fields);
  }
  followPushes();
  for (const [key, { pullRequests = {}, issues = {} }] of entries) {
    const repo = /** @type {Repository} */ (state.repositories[key]);
    for (const [number, fields] of Object.entries(issues)) {
      repo.issues[number] ??= newIssue(Number(number));
      change(repo.issues[number], /** @type {Patch<Issue>} */ (fields));
    }
    for (const [number, fields] of Object.entries(pullRequests)) {
      patchPullRequest(repo, Number(number), /** @type {Patch<PullRequest>} */ (fields));
    }
  }
}

/** @type {(repo: Repository, number: number, fields: Patch<PullRequest>) => PullRequest} */
export function patchPullRequest(repo, number, { checks, ...fields }) {
  const isNew = !repo.pullRequests[number];
  repo.pullRequests[number] ??= newPullRequest(repo, number);
  const pull = repo.pullRequests[number];
  // On GitHub, a check that starts or ends leaves `updatedAt` alone.
  if (Object.keys(fields).length > 0) change(pull, fields);
  if (pull.state === "MERGED") pull.mergedAt ??= pull.closedAt;
  const head = repositoryAt(pull.headRepository);
  if (head && (isNew || fields.headRefOid)) {
    pull.headRefOid = fields.headRefOid ?? head.refs[pull.headRefName] ?? pull.headRefOid;
    if (!head.git) head.refs[pull.headRefName] = pull.headRefOid;
    else if (repo.git && head.refs[pull.headRefName]) git.copyHead(head.git, repo.git, pull);
  }
  if (checks) repo.checks[pull.headRefOid] = checks.map((check) => ({ databaseId: ++lastJob, ...check }));
  return pull;
}

/** @type {(issue: Issue, fields: Patch<Issue>) => void} */
export function change(issue, fields) {
  merge(issue, { updatedAt: now(), ...fields });
  issue.closedAt = issue.state === "OPEN" ? null : (issue.closedAt ?? issue.updatedAt);
}

/** Reads the bare repositories again, and moves each open pull request to the tip of its branch. */
export function followPushes() {
  const all = Object.values(state.repositories).filter((repo) => !repo.isDeleted);
  for (const repo of all) if (repo.git) repo.refs = git.branches(repo.git);
  for (const repo of all) {
    for (const pull of Object.values(repo.pullRequests).filter((pull) => pull.state === "OPEN")) {
      const head = repositoryAt(pull.headRepository);
      const tip = head?.refs[pull.headRefName];
      if (!tip || tip === pull.headRefOid) continue;
      change(pull, { headRefOid: tip });
      if (head.git && repo.git) git.copyHead(head.git, repo.git, pull);
    }
  }
}

/** @type {(target: object, changes: object) => void} */
function merge(target, changes) {
  const fields = /** @type {Fields} */ (target);
  for (const [name, value] of Object.entries(changes)) {
    const old = fields[name];
    if (isRecord(old) && isRecord(value)) merge(old, value);
    else fields[name] = value;
  }
}

/** @type {(value: unknown) => value is Fields} */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(key: string, defaultBranch: string) => Repository} */
const newRepository = (key, defaultBranch) => ({
  key,
  host: key.split("/").at(-3) ?? GITHUB,
  nameWithOwner: nameIn(key),
  isDeleted: false,
  parent: null,
  git: null,
  defaultBranch,
  refs: { [defaultBranch]: madeUpOid(key) },
  protectedRefs: [],
  mergeCommitAllowed: true,
  squashMergeAllowed: true,
  rebaseMergeAllowed: true,
  deleteBranchOnMerge: false,
  viewerPermission: "WRITE",
  requiresReview: false,
  hasMergeQueue: false,
  pullRequestTemplates: [],
  checks: {},
  pullRequests: {},
  issues: {},
});

/** @type {(number: number) => Issue} */
const newIssue = (number) => ({
  number,
  title: `Issue ${number}`,
  body: "",
  state: "OPEN",
  author: state.viewer,
  assignees: [],
  labels: [],
  comments: [],
  createdAt: now(),
  updatedAt: now(),
  closedAt: null,
});

/** @type {(repo: Repository, number: number) => PullRequest} */
const newPullRequest = (repo, number) => ({
  ...newIssue(number),
  title: `Pull request ${number}`,
  isDraft: false,
  baseRefName: repo.defaultBranch,
  headRefName: `branch-${number}`,
  headRefOid: madeUpOid(`${repo.key}#${number}`),
  headRepository: repo.key,
  mergedAt: null,
  mergeCommit: null,
  isInMergeQueue: false,
  reviews: [],
  reviewRequests: [],
  reviewThreads: [],
});

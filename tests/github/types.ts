// The state, as tests write it. Names are the schema's, and a field that is not listed here is served as it is.

export type Fields = Record<string, unknown>;

export interface State {
  viewer: string;
  /** Any other token gets a 401. */
  token: string;
  /** Points on github.com. An Enterprise host has no limit, which is its default. `reset` is in Unix seconds. */
  quota: { limit: number; used: number; reset: number };
  /** By `owner/name`, or `host/owner/name` on an Enterprise host. */
  repositories: Record<string, Repository>;
}

export interface Repository {
  key: string;
  host: string;
  /** Change it to rename the repository. Its key still leads to it, as an old name does. */
  nameWithOwner: string;
  isDeleted: boolean;
  /** The key of the repository that it is a fork of. */
  parent: string | null;
  /** The path of a bare repository, which then decides `refs`, head commits and conflicts. */
  git: string | null;
  defaultBranch: string;
  /** The commit of each branch. */
  refs: Record<string, string | null>;
  /** Branches that cannot be deleted. */
  protectedRefs: string[];
  mergeCommitAllowed: boolean;
  squashMergeAllowed: boolean;
  rebaseMergeAllowed: boolean;
  deleteBranchOnMerge: boolean;
  viewerPermission: "ADMIN" | "MAINTAIN" | "WRITE" | "TRIAGE" | "READ";
  requiresReview: boolean;
  hasMergeQueue: boolean;
  pullRequestTemplates: { filename: string; body: string }[];
  /** By commit. */
  checks: Record<string, Check[]>;
  pullRequests: Record<string, PullRequest>;
  issues: Record<string, Issue>;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  state: "OPEN" | "CLOSED" | "MERGED";
  /** Null is a deleted account. */
  author: string | null;
  assignees: string[];
  labels: string[];
  comments: Comment[];
  createdAt: string;
  updatedAt: string;
  closedAt: string | null;
  isDeleted?: boolean;
  /** The search index lags, and does not have it. */
  isUnindexed?: boolean;
}

export interface PullRequest extends Issue {
  isDraft: boolean;
  baseRefName: string;
  headRefName: string;
  headRefOid: string;
  /** A key. Null is a deleted fork. */
  headRepository: string | null;
  mergedAt: string | null;
  mergeCommit: string | null;
  isInMergeQueue: boolean;
  reviews: Review[];
  /** Logins, and teams as `organization/team`. */
  reviewRequests: string[];
  reviewThreads: Thread[];
  /** These three follow from the rest, unless they are set. */
  mergeable?: "MERGEABLE" | "CONFLICTING" | "UNKNOWN" | null;
  mergeStateStatus?: string | null;
  reviewDecision?: "APPROVED" | "CHANGES_REQUESTED" | "REVIEW_REQUIRED" | null;
  /** Only in a patch: replaces the checks of the head commit. A later commit starts with none. */
  checks?: Check[];
}

export type Check = CheckRun | CommitStatus;

export interface CheckRun {
  name: string;
  /** COMPLETED if there is a conclusion, else IN_PROGRESS. */
  status?: string;
  conclusion?: string | null;
  /** Also the id of its job. */
  databaseId?: number;
  startedAt?: string | null;
  isRequired?: boolean;
  /** A slug. Only `github-actions`, the default, has a workflow and a log. */
  app?: string;
  workflow?: string;
  event?: string;
  log?: string;
  detailsUrl?: string;
  annotations?: { path: string; line?: number; message: string }[];
}

export interface CommitStatus {
  context: string;
  state: "SUCCESS" | "PENDING" | "EXPECTED" | "FAILURE" | "ERROR";
  targetUrl?: string;
  isRequired?: boolean;
}

export interface Comment {
  author?: string | null;
  body?: string;
}

export interface Review extends Comment {
  state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED" | "PENDING";
}

export interface Thread {
  path?: string;
  line?: number | null;
  isResolved?: boolean;
  isOutdated?: boolean;
  comments?: Comment[];
}

export type Fault = {
  /** Only for requests with this text in their method, host, path or body. */
  when?: string;
  /** For how many requests. Without it, until the faults are cleared. */
  times?: number;
} & (
  | { kind: "hang" }
  /** With `takesEffect` the request is carried out, and only its answer is lost. */
  | { kind: "status"; status: number; takesEffect?: boolean }
  | { kind: "secondary"; status?: 200 | 403 | 429; retryAfter?: number }
  /** `field` is like `PullRequest.reviewThreads`. `number` narrows it to one pull request or issue. */
  | { kind: "field"; field: string; number?: number; type?: string; message?: string }
);

export interface LoggedRequest {
  at: string;
  host: string;
  method: string;
  path: string;
  query?: string;
  variables?: Fields;
  points: number;
  /** Null while it hangs. */
  status: number | null;
}

export interface Reply {
  status: number;
  headers?: Record<string, string | number>;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
}

export type Patch<T> = T extends unknown[] ? T : T extends object ? { [K in keyof T]?: Patch<T[K]> } & Fields : T;

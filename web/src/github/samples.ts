// Wire values for unit tests.

import type { PullRequest, Schemas } from "../api/types";

const AT = "2026-05-15T12:00:00Z";

export const STALE = { since: AT, message: "gh is not logged in", hint: "Run `gh auth login`." };

export const checks = (counts: Partial<Schemas["CheckCounts"]>) => ({
  checks: { passed: 0, running: 0, failed: 0, skipped: 0, ...counts },
});

export function samplePullRequest(
  number: number,
  standing: Partial<Schemas["Standing"]> = {},
  fields: Partial<PullRequest> = {},
): PullRequest {
  const repo = fields.repo ?? "acme/shop";
  return {
    repo,
    number,
    state: "open",
    url: `https://github.com/${repo}/pull/${number}`,
    finished_at: null,
    origin: "session",
    checked_at: AT,
    former_repo: null,
    stale: null,
    standing: {
      title: "Fix it",
      is_draft: false,
      head_branch: "fix",
      head_commit: "a".repeat(40),
      base_branch: "main",
      ...checks({}),
      review: null,
      unresolved_threads: 0,
      has_conflicts: false,
      opened_at: AT,
      ...standing,
    },
    ...fields,
  };
}

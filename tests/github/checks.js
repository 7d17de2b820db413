// Commits, and the check runs and statuses on them.

/** @import { Check, CheckRun, CommitStatus, Fields, Repository } from "./types.ts" */
import { identity, urlOf } from "./nodes.js";
import { now } from "./state.js";

const STARTED = now();
export const ACTIONS = "github-actions";

/** @type {(check: Check) => string} */
function stateOf(check) {
  return "context" in check ? check.state : (check.conclusion ?? check.status ?? "IN_PROGRESS");
}

/** @type {(check: Check) => "SUCCESS" | "PENDING" | "FAILURE"} */
export function outcome(check) {
  if (["SUCCESS", "NEUTRAL", "SKIPPED"].includes(stateOf(check))) return "SUCCESS";
  const hasEnded = "context" in check ? ["FAILURE", "ERROR"].includes(check.state) : check.conclusion;
  return hasEnded ? "FAILURE" : "PENDING";
}

/** @type {(repo: Repository, oid: string) => Fields} */
export function commitView(repo, oid) {
  return {
    ...identity("Commit", repo, oid, () => commitView(repo, oid)),
    oid,
    abbreviatedOid: oid.slice(0, 7),
    url: `${urlOf(repo)}/commit/${oid}`,
    committedDate: STARTED,
    statusCheckRollup: () => rollupView(repo, oid),
  };
}

/** @type {(repo: Repository, oid: string) => Fields | null} */
export function rollupView(repo, oid) {
  const checks = repo.checks[oid] ?? [];
  if (checks.length === 0) return null;
  const [runs, statuses] = [checks.filter((check) => "name" in check), checks.filter((check) => "context" in check)];
  return {
    ...identity("StatusCheckRollup", repo, oid, () => rollupView(repo, oid) ?? {}),
    state: ["FAILURE", "PENDING", "SUCCESS"].find((state) => checks.some((check) => outcome(check) === state)),
    commit: () => commitView(repo, oid),
    contexts: () => ({
      all: checks.map((check) => ("context" in check ? statusView(repo, oid, check) : runView(repo, oid, check))),
      checkRunCount: runs.length,
      checkRunCountsByState: countsByState(runs),
      statusContextCount: statuses.length,
      statusContextCountsByState: countsByState(statuses),
    }),
  };
}

/** @param {Check[]} checks */
function countsByState(checks) {
  const states = checks.map(stateOf);
  return [...new Set(states)].map((state) => ({ state, count: states.filter((each) => each === state).length }));
}

/** @param {Check} check */
const isRequired = (check) => (/** @type {Fields} */ args) => {
  if (!args.pullRequestId && !args.pullRequestNumber) throw new Error("isRequired needs a pull request's id or number");
  return check.isRequired ?? false;
};

/** @type {(repo: Repository, oid: string, status: CommitStatus) => Fields} */
function statusView(repo, oid, status) {
  return {
    ...identity("StatusContext", repo, `${oid}/${status.context}`, () => statusView(repo, oid, status)),
    createdAt: STARTED,
    updatedAt: STARTED,
    ...status,
    isRequired: isRequired(status),
  };
}

/** @type {(repo: Repository, oid: string, run: CheckRun) => Fields} */
function runView(repo, oid, run) {
  const { app = ACTIONS, workflow = "CI", event = "pull_request", annotations = [] } = run;
  const url = `${urlOf(repo)}/runs/${run.databaseId}`;
  const workflowRun = { databaseId: 1, url: `${urlOf(repo)}/actions/runs/1`, runNumber: 1, runAttempt: 1, event };
  return {
    ...identity("CheckRun", repo, run.databaseId ?? run.name, () => runView(repo, oid, run)),
    status: run.conclusion ? "COMPLETED" : "IN_PROGRESS",
    startedAt: STARTED,
    completedAt: run.conclusion ? (run.startedAt ?? STARTED) : null,
    url,
    permalink: url,
    detailsUrl:
      app === ACTIONS ? `${workflowRun.url}/job/${run.databaseId}` : `https://ci.example.com/${run.databaseId}`,
    ...run,
    isRequired: isRequired(run),
    checkSuite: {
      commit: () => commitView(repo, oid),
      app: { slug: app, name: app === ACTIONS ? "GitHub Actions" : app },
      workflowRun: app === ACTIONS ? { ...workflowRun, workflow: { name: workflow } } : null,
    },
    annotations: annotations.map(({ line = 1, ...annotation }) => ({
      annotationLevel: "FAILURE",
      location: { start: { line }, end: { line } },
      ...annotation,
    })),
  };
}

// The few REST routes that GraphQL has no match for.

/** @import { LoggedRequest, Reply, Repository } from "./types.ts" */
import { ACTIONS } from "./checks.js";
import { mistakes } from "./graphql.js";
import { deleteBranch } from "./mutations.js";
import { Refusal } from "./nodes.js";
import { EXCEEDED, spend } from "./quota.js";
import { findRepository, state } from "./state.js";

/** Logs are fetched from here, without a token. */
export const STORAGE = "logs.example.net";

/** @type {(status: number, message: string) => Reply} */
export const failure = (status, message) => ({
  status,
  body: { message, documentation_url: "https://docs.github.com/rest", status: String(status) },
});

/** @type {(request: LoggedRequest, path: string) => Reply} */
export function answerRest({ host, method }, path) {
  const quota = spend(host, "core", 1);
  const reply = quota?.isExceeded ? failure(403, EXCEEDED) : route(host, method, decodeURIComponent(path));
  return { ...reply, headers: { ...quota?.headers, ...reply.headers } };
}

/** @type {(host: string, method: string, path: string) => Reply} */
function route(host, method, path) {
  if (path === "/" || path === "/user") {
    return { status: 200, headers: { "x-oauth-scopes": "read:org, repo" }, body: { login: state.viewer } };
  }
  const [, name = "", rest] = /^\/repos\/([^/]+\/[^/]+)\/(.*)/.exec(path) ?? [];
  const [, job] = /^GET actions\/jobs\/(\d+)\/logs$/.exec(`${method} ${rest}`) ?? [];
  const [, branch] = /^DELETE git\/refs\/heads\/(.+)/.exec(`${method} ${rest}`) ?? [];
  const repo = findRepository(host, name);
  if (repo && branch) return deletion(repo, branch);
  if (repo && job && logOf(job, [repo]) !== undefined) {
    return { status: 302, headers: { location: `https://${STORAGE}/${job}` } };
  }
  if (!job && !branch) mistakes.push(`The mock has no ${method} ${path}. Add it in tests/github.`);
  return failure(404, "Not Found");
}

/** @type {(repo: Repository, branch: string) => Reply} */
function deletion(repo, branch) {
  try {
    deleteBranch(repo, branch);
    return { status: 204 };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.type === "FORBIDDEN" ? failure(404, "Not Found") : failure(422, error.message);
  }
}

/** @type {(job: string, repos: Repository[]) => string | undefined} */
function logOf(job, repos) {
  const runs = repos.flatMap((repo) => Object.values(repo.checks).flat()).filter((check) => "name" in check);
  return runs.find(({ databaseId, app = ACTIONS }) => databaseId === Number(job) && app === ACTIONS)?.log;
}

/** @type {(path: string) => Reply} */
export function answerStorage(path) {
  const body = logOf(path.slice(1), Object.values(state.repositories));
  return { status: body === undefined ? 404 : 200, headers: { "content-type": "text/plain" }, body };
}

// The bare repository behind a repository of the mock.

/** @import { PullRequest } from "./types.ts" */
import { spawnSync } from "node:child_process";

const IDENTITY = ["-c", "user.name=GitHub", "-c", "user.email=noreply@example.com"];

/**
 * Null if git says no.
 * @type {(dir: string, ...words: string[]) => string | null}
 */
function ask(dir, ...words) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const { status, stdout } = spawnSync("git", ["--git-dir", dir, ...IDENTITY, ...words], { env, encoding: "utf8" });
  return status === 0 ? stdout.trim() : null;
}

/** @type {(dir: string, ...words: string[]) => string} */
function run(dir, ...words) {
  const output = ask(dir, ...words);
  if (output === null) throw new Error(`git ${words.join(" ")} failed in ${dir}`);
  return output;
}

/** @type {(dir: string) => Record<string, string>} */
export function branches(dir) {
  const lines = ask(dir, "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads")?.split("\n") ?? [];
  return Object.fromEntries(lines.filter(Boolean).map((line) => line.split(" ")));
}

/** @type {(dir: string, oid: string) => boolean} */
export const hasCommit = (dir, oid) => ask(dir, "cat-file", "-e", `${oid}^{commit}`) !== null;

/** @type {(from: string, to: string, pull: PullRequest) => void} */
export function copyHead(from, to, pull) {
  run(to, "fetch", "--quiet", from, `+refs/heads/${pull.headRefName}:refs/pull/${pull.number}/head`);
}

/** @type {(dir: string, base: string, head: string) => string[]} */
export function commitsBetween(dir, base, head) {
  return run(dir, "rev-list", "--reverse", `${base}..${head}`).split("\n").filter(Boolean);
}

/** @type {(dir: string, base: string, head: string) => boolean} */
export const conflicts = (dir, base, head) =>
  hasCommit(dir, head) && ask(dir, "merge-tree", "--write-tree", base, head) === null;

/** @type {(dir: string, pull: PullRequest, method: string, message: string) => string} */
export function merge(dir, pull, method, message) {
  const [ref, head] = [`refs/heads/${pull.baseRefName}`, pull.headRefOid];
  const base = run(dir, "rev-parse", ref);
  /** @type {(upTo: string, text: string, ...parents: string[]) => string} */
  const commit = (upTo, text, ...parents) => {
    const tree = run(dir, "merge-tree", "--write-tree", base, upTo);
    return run(dir, "commit-tree", tree, "-m", text, ...parents.flatMap((parent) => ["-p", parent]));
  };
  /** @type {(tip: string, oid: string) => string} */
  const replay = (tip, oid) => commit(oid, run(dir, "log", "-1", "--format=%B", oid), tip);
  const tip =
    method === "REBASE"
      ? commitsBetween(dir, base, head).reduce(replay, base)
      : commit(head, message, ...(method === "MERGE" ? [base, head] : [base]));
  run(dir, "update-ref", ref, tip, base);
  return tip;
}

/** @type {(dir: string, branch: string) => void} */
export function deleteBranch(dir, branch) {
  run(dir, "update-ref", "-d", `refs/heads/${branch}`);
}

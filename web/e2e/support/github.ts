// The mock in tests/github, and a real gh that is logged in to it.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { delimiter, join } from "node:path";
import { json } from "node:stream/consumers";
import type { TestInfo } from "@playwright/test";
import type { Fault, Issue, Patch, PullRequest, Repository, State } from "../../../tests/github/types.ts";
import { placesUnder } from "./server.ts";
import { test as base, expect } from "./test.ts";

const REPOSITORY = join(import.meta.dirname, "../../..");
const MOCK = join(REPOSITORY, "tests/github");
/** The current one, or else the system's. */
const GH = [join(process.env.CARGO_TARGET_DIR ?? join(REPOSITORY, "target"), "gh/bin"), process.env.PATH ?? ""]
  .flatMap((folders) => folders.split(delimiter))
  .map((folder) => join(folder, "gh"))
  .find((path) => existsSync(path));

export class GitHub {
  private constructor(
    private readonly home: string,
    private readonly seenAs: string,
    private readonly mock: ChildProcess,
  ) {}

  /** Logs in the gh of that home. `seenAs` is the same folder from inside the rig. */
  static async start(home: string, seenAs = home): Promise<GitHub> {
    const mock = spawn(process.execPath, [join(MOCK, "main.js"), home, join(seenAs, "github.sock")], {
      env: { PATH: process.env.PATH },
      stdio: ["pipe", "pipe", "inherit"],
    });
    await once(mock.stdout, "readable");
    return new GitHub(home, seenAs, mock);
  }

  /** Makes or changes it. `repo` is `owner/name`, or `host/owner/name`. */
  repository(repo: string, fields: Patch<Repository> = {}) {
    return this.patch({ repositories: { [repo]: fields } });
  }

  pullRequest(repo: string, number: number, fields: Patch<PullRequest> = {}) {
    return this.repository(repo, { pullRequests: { [number]: fields } });
  }

  issue(repo: string, number: number, fields: Patch<Issue> = {}) {
    return this.repository(repo, { issues: { [number]: fields } });
  }

  async patch(changes: Patch<State>) {
    await this.control("PATCH", "/state", changes);
  }

  async stateOf(repo: string): Promise<Repository | undefined> {
    return (await this.control<State>("GET", "/state")).repositories[repo];
  }

  /** Backs `repo` with a bare repository, makes that the origin of `dir`, and pushes `main`. Gives its path. */
  async origin(dir: string, repo: string) {
    const [url, path] = [`https://github.com/${repo}.git`, `hosted/${repo}.git`];
    const bare = join(this.home, path);
    const git = (...words: string[]) => execFileSync("git", words, { cwd: dir, env: { PATH: process.env.PATH } });
    git("init", "-q", "--bare", "-b", "main", bare);
    git("config", `url.${join(this.seenAs, path)}.insteadOf`, url);
    git("remote", "add", "origin", url);
    git("push", "-q", bare, "main");
    git("update-ref", "refs/remotes/origin/main", "main");
    git("remote", "set-head", "origin", "main");
    await this.repository(repo, { git: bare });
    return bare;
  }

  async fault(fault: Fault) {
    await this.control("POST", "/faults", fault);
  }

  /** Also lets go of the requests that hang. */
  async clearFaults() {
    await this.control("DELETE", "/faults");
  }

  /** Fails the test if a query was invalid. */
  async stop() {
    const mistakes = await this.control<string[]>("DELETE", "/mistakes").finally(() => this.mock.kill());
    expect(mistakes, "the mistakes that the mock of GitHub saw").toEqual([]);
  }

  private async control<T>(method: string, path: string, body?: object): Promise<T> {
    const socketPath = join(this.home, "github.sock");
    const sent = request({ socketPath, method, path, headers: { host: "control" }, agent: false });
    const [answer] = await once(sent.end(JSON.stringify(body)), "response");
    const content = await json(answer);
    if (answer.statusCode !== 200) throw new Error(`${method} ${path}: ${JSON.stringify(content)}`);
    return content as T;
  }
}

/** Skips the test where gh or the mock cannot run, except in CI. */
export function needGitHub(info: TestInfo, gh: string | null = GH ?? null) {
  const reason = "gh or the mock's packages are missing: run scripts/test";
  const isMissing = !gh || !existsSync(join(MOCK, "node_modules"));
  if (isMissing && process.env.CI === "true") throw new Error(`CI may not skip this test, but ${reason}`);
  if (isMissing) console.warn(`Skipping: ${reason}`);
  info.skip(isMissing, reason);
}

/** `test`, where the servers that it starts reach the mock. */
export const test = base.extend<{ github: GitHub }>({
  github: async ({ root }, provide, info) => {
    needGitHub(info);
    mkdirSync(join(root, "bin"), { recursive: true });
    symlinkSync(GH as string, join(root, "bin/gh"));
    const github = await GitHub.start(placesUnder(root).HOME);
    await provide(github);
    await github.stop();
  },
});

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { GitHub, needGitHub } from "./support/github.ts";
import { VERSIONS } from "./support/rig.ts";
import { testInRig } from "./support/rig-test.ts";
import { post, type Server } from "./support/server.ts";
import { expect as briskly } from "./support/test.ts";

// Inside the rig, gh is the system's.
const test = testInRig(VERSIONS[0] as string).extend<{ github: GitHub; server: Server }>({
  server: async ({ rig }, provide) => provide(await rig.server()),
  // The sandbox must have made its home first.
  github: async ({ root, server: _ }, provide, info) => {
    needGitHub(info, ["/usr/local/bin/gh", "/usr/bin/gh"].find(existsSync) ?? null);
    const github = await GitHub.start(join(root, "home"), "/home/dev");
    await provide(github);
    await github.stop();
  },
});
const expect = briskly.configure({ timeout: 60_000 });

const REPO = "example/project";
const TITLE = "Greet people";
const BRANCH = "worktree-issue-7-greet-people";
const WORKTREE = "project/.claude/worktrees/issue-7-greet-people";
const COMPLAINT = 'expected "hello", but greeting.txt says "hi"';
const LOG = `2026-05-15T17:34:45.0000000Z \x1b[31m${COMPLAINT}\x1b[0m\n2026-05-15T17:34:45.1000000Z ##[error]Exit code 1.\n`;

test("an issue becomes a merged pull request on one card", async ({ root, page, board, rig, server, github }) => {
  test.setTimeout(360_000);
  const refresh = () => post(server, "/api/github/refresh", {});
  const dialog = (name: string) => page.getByRole("dialog", { name });
  const pullRequest = board.card(TITLE).getByRole("link", { name: /^#8, / });
  const bare = await github.origin(join(root, "home/project"), REPO);
  const hosted = (...words: string[]) =>
    execFileSync("git", ["--git-dir", bare, ...words], { encoding: "utf8" }).trim();
  rig.allow("Edit", "Write", "Bash(git add:*)", "Bash(git commit:*)", "Bash(git push:*)");
  await board.open(server);
  const everShown = await board.recordCards();

  await test.step("an assigned issue comes to Backlog, and starts nothing", async () => {
    const body = `Say something on arrival. [[write greeting.txt hi]] [[bash git add . && git commit -qm Greet]] [[say Written.]]`;
    await github.issue(REPO, 7, { title: TITLE, body, assignees: ["dev"] });
    await github.issue(REPO, 6, { title: "Nobody's" });
    await post(server, "/api/projects", { path: "/home/dev/project" });
    await refresh();
    await expect(board.card(TITLE, "backlog").getByRole("link", { name: "Issue #7" })).toBeVisible();
    expect(rig.conversations()).toEqual([]);
  });
  const id = await board.card(TITLE).getAttribute("data-card-id");

  await test.step("start it", async () => {
    await board.card(TITLE).hover();
    await board.card(TITLE).getByRole("button", { name: "Start", exact: true }).click();
    await expect(dialog("Start issue #7")).toContainText("Say something on arrival.");
    await dialog("Start issue #7").getByRole("button", { name: "Start", exact: true }).click();
    await expect(board.card(TITLE, "waiting")).toContainText("Written.");
    expect(rig.has(`${WORKTREE}/greeting.txt`)).toBe(true);
  });

  await test.step("push it, and open a pull request", async () => {
    await board.card(TITLE).getByRole("link", { name: TITLE }).click();
    await board.detail.getByRole("tab", { name: "Pull request" }).click();
    await board.detail.getByRole("button", { name: "Open a pull request" }).click();
    await expect(dialog("Open a pull request").getByRole("textbox", { name: "Description" })).toHaveValue(
      `Closes ${REPO}#7`,
    );
    await dialog("Open a pull request").getByRole("button", { name: "Push and open" }).click();
    await expect(board.card(TITLE, "in_review")).toContainText("#8");
    expect(hosted("show", `${BRANCH}:greeting.txt`)).toBe("hi");
  });

  await test.step("a check fails, and Claude gets its log", async () => {
    const lint = { context: "lint", state: "SUCCESS" } as const;
    await github.pullRequest(REPO, 8, { checks: [{ name: "test", conclusion: "FAILURE", log: LOG }, lint] });
    await refresh();
    await expect(pullRequest).toHaveAccessibleName(/1 of 2 checks failed/);
    await expect(board.detail.getByRole("region", { name: "Checks" })).toContainText(/test.*lint/s);
    await board.press("Escape");
    await board.card(TITLE).getByRole("button", { name: "Send failing checks" }).click();
    const sending = dialog("Send the failing checks of #8");
    const prompt = sending.getByRole("textbox", { name: "Prompt" });
    await expect(prompt).toHaveValue(new RegExp(COMPLAINT));
    expect(rig.conversations().join()).not.toContain(COMPLAINT);
    const fix = "[[write greeting.txt hello]] [[bash git commit -qam Warmer && git push -q]] [[say Pushed.]]";
    await prompt.fill(`${await prompt.inputValue()}\n${fix}`);
    await sending.getByRole("button", { name: "Send", exact: true }).click();
    await expect.poll(() => hosted("show", `${BRANCH}:greeting.txt`)).toBe("hello");
    expect(rig.conversations().at(-1)).toContain(COMPLAINT);
  });

  await test.step("the new commit's checks run, and pass", async () => {
    await github.pullRequest(REPO, 8, { checks: [{ name: "test" }] });
    await refresh();
    await expect(pullRequest).toHaveAccessibleName(/running/);
    await github.pullRequest(REPO, 8, { checks: [{ name: "test", conclusion: "SUCCESS" }] });
    await refresh();
    await expect(pullRequest).toHaveAccessibleName(/passed/);
  });

  await test.step("merge it", async () => {
    await board.card(TITLE, "in_review").getByRole("button", { name: "Merge" }).click();
    await dialog("Merge #8")
      .getByRole("radio", { name: /^Squash/ })
      .check();
    await dialog("Merge #8").getByRole("checkbox", { name: "Delete the branch on GitHub" }).check();
    await dialog("Merge #8").getByRole("button", { name: "Merge", exact: true }).click();
    await expect(dialog("Merged #8")).toBeVisible();
    expect(hosted("show", "main:greeting.txt")).toBe("hello");
    expect(hosted("branch", "--format=%(refname:short)")).toBe("main");
    expect((await github.stateOf(REPO))?.issues[7]?.state).toBe("CLOSED");
  });

  await test.step("clean up, though a squash left its commits on no other branch", async () => {
    await dialog("Merged #8").getByRole("button", { name: "Clean up…" }).click();
    await dialog("Clean up").getByRole("button", { name: "Stop the session" }).click();
    await dialog("Clean up").getByRole("button", { name: "Clean up" }).click();
    await expect(board.messages).toContainText("is cleaned up");
    expect(rig.has(WORKTREE)).toBe(false);
  });

  await refresh();
  await expect(board.card(TITLE, "done")).toHaveAttribute("data-card-id", id ?? "");
  await expect(pullRequest).toHaveAccessibleName("#8, Merged");
  expect(await everShown()).toEqual([id]);
});

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { seriousFindings } from "./support/axe.ts";
import { test as base } from "./support/github.ts";
import { Checkout } from "./support/repository.ts";
import { post, type Server } from "./support/server.ts";
import { expect } from "./support/test.ts";

const SHOP = "example/shop";
const MARKUP = `<img src=x onerror="document.title='owned'"><script>document.title='owned'</script>`;
const PASSED = { name: "test", conclusion: "SUCCESS" };

/** The finished card "Greet" has a worktree with one commit, on the branch `greet` of a repository on the mock. */
const test = base.extend<{ work: Checkout }>({
  work: async ({ root, github, page }, provide) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    const shop = Checkout.create(root).commit({ ".gitignore": ".claude\n" });
    await github.origin(shop.dir, SHOP);
    await provide(shop.worktree("greet", "Greet").commit({ "greet.txt": "hello\n" }, "Say hello"));
  },
});

// Each runs gh many times, and most run axe twice.
test.describe.configure({ timeout: 180_000 });

const refresh = (server: Server) => post(server, "/api/github/refresh", {});
const push = (work: Checkout) => work.git("push", "-q", "-u", "origin", "greet");
const headOf = (work: Checkout) => work.git("rev-parse", "HEAD").slice(0, 7);
const tabOf = (page: Page) => page.getByRole("region", { name: "Pull request details" });

async function expectAccessible(page: Page) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await seriousFindings(page), colorScheme).toEqual([]);
  }
}

test("the tab shows all of a pull request as text, and follows its card", async ({
  page,
  board,
  github,
  work,
  start,
}) => {
  push(work);
  const shards = Array.from({ length: 240 }, (_, at) => ({ ...PASSED, name: `shard ${at}` }));
  const links = "[run](javascript:alert(1)) ![pixel](https://images.example/pixel.png)";
  await github.pullRequest(SHOP, 1, {
    headRefName: "greet",
    title: `Greet ${MARKUP}`,
    body: `<!-- Say why -->\n\n**Bold** ${links}\n\n${MARKUP}`,
    checks: [
      ...shards,
      { name: MARKUP, conclusion: "FAILURE", detailsUrl: "javascript:alert(1)" },
      { context: "deploy", state: "PENDING", targetUrl: "https://ci.example/deploy" },
    ],
    reviewDecision: "CHANGES_REQUESTED",
    reviews: [{ author: "reviewer", state: "CHANGES_REQUESTED", body: `Not yet ${links}` }],
    reviewThreads: [
      { path: "settled.txt", isResolved: true, comments: [{ body: "Fine now" }] },
      { path: "greet\u202e.txt", line: 1, comments: [{ body: `Louder ${MARKUP}` }] },
    ],
  });
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  const server = await start();
  await refresh(server);

  const name = "#1, 1 of 242 checks failed, Changes requested, 1 unresolved thread";
  const chip = board.card("Greet").getByRole("link", { name, exact: true });
  await expect(chip).toBeVisible();
  await expectAccessible(page);
  await chip.click();
  const tab = tabOf(page);
  const part = (name: string) => tab.getByRole("region", { name });
  await expect(tab.getByRole("heading", { level: 3 })).toContainText(MARKUP);
  await expect(part("Description").locator("strong")).toHaveText("Bold");
  await expect(part("Description")).toContainText(MARKUP);
  await expect(part("Description")).not.toContainText("Say why");
  await expect(part("Reviews")).toContainText(/reviewer.*Changes requested.*Not yet/);
  await expect(part("Threads")).toContainText(/greet‹U\+202E›\.txt:1.*Louder <img/s);
  await expect(part("Threads")).not.toContainText("Fine now");
  await tab.getByRole("button", { name: "settled.txt" }).click();
  await expect(part("Threads")).toContainText("Fine now");

  const checks = part("Checks").locator(".pr-check");
  await expect(checks).toHaveCount(6);
  await expect(checks.first()).toContainText(MARKUP);
  await expect(checks.nth(1)).toHaveAttribute("href", "https://ci.example/deploy");
  await expectAccessible(page);
  await tab.getByRole("button", { name: "Show 100 more of 236" }).click();
  await expect(checks).toHaveCount(106);
  await tab.getByRole("textbox", { name: "Filter checks" }).fill("shard 239");
  await expect(checks).toHaveText([/shard 239/]);

  await expect(page.locator('img[src="x"], img[src*="pixel"], a[href^="javascript"]')).toHaveCount(0);
  expect(requested.filter((url) => !url.startsWith(server.url))).toEqual([]);
  await expect(page).not.toHaveTitle("owned");
  await page.setViewportSize({ width: 390, height: 844 });
  await expect(page.getByRole("tab", { name: "Pull request" })).toHaveText("PR");
  expect(await tab.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);

  await github.pullRequest(SHOP, 1, { checks: [PASSED] });
  await refresh(server);
  await expect(checks).toHaveText([/^test/]);
});

test("the tab asks GitHub for nothing while nothing changes", async ({ page, board, github, work, start }) => {
  push(work);
  await github.pullRequest(SHOP, 1, { headRefName: "greet", checks: [PASSED] });
  await page.clock.install();
  const server = await start();
  await refresh(server);
  let reads = 0;
  page.on("request", (request) => request.url().includes("/pull-request?") && reads++);
  await board.card("Greet").getByRole("link", { name: "#1, 1 check passed" }).click();
  await expect(tabOf(page).locator(".pr-check")).toHaveCount(1);

  await page.clock.runFor(10_000);
  await refresh(server);
  await board.press("p");
  await expect(board.detail.getByRole("button", { name: "Unpin" })).toBeVisible();
  await page.clock.fastForward(600_000);
  await refresh(server);
  expect(reads).toBe(1);
});

test("a pull request that GitHub cannot tell of is stale, with the cause", async ({
  page,
  board,
  github,
  work,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/status of (40|50)\d/);
  push(work);
  await github.pullRequest(SHOP, 1, { headRefName: "greet", title: "Greet them", checks: [PASSED] });
  const server = await start();
  await refresh(server);
  const merge = board.card("Greet").getByRole("button", { name: "Merge" });
  await expect(merge).toBeVisible();

  await github.repository(SHOP, { isDeleted: true });
  await refresh(server);
  await expect(merge).toBeHidden();
  await board
    .card("Greet")
    .getByRole("link", { name: /^#1, 1 check passed, Stale since .*example\/shop/ })
    .click();
  const tab = tabOf(page);
  await expect(tab).toContainText(/Greet them.*Stale since/s);
  await expectAccessible(page);

  await github.repository(SHOP, { isDeleted: false });
  await tab.getByRole("button", { name: "Try again" }).click();
  await expect(tab.getByRole("region", { name: "Checks" })).toContainText("1 passed");
  await expect(tab).not.toContainText("Stale");
});

test("opening a pull request says what goes where, and loses no words to a refusal", async ({
  page,
  board,
  github,
  work,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  work.write({ "notes.txt": "private" });
  await start();
  await board.card("Greet").click();
  await board.press("4");
  await board.detail.getByRole("button", { name: "Open a pull request" }).click();
  const dialog = page.getByRole("dialog", { name: "Open a pull request" });
  await expect(dialog).toContainText(
    `Pushes greet at ${headOf(work)} to origin, and asks ${SHOP} to merge it into main`,
  );
  await expect(dialog).toContainText("1 uncommitted file stays out.");
  await dialog.getByLabel("Title").fill("Greet <everyone>");
  await dialog.getByLabel("Description").fill("Two\nlines");
  await dialog.getByLabel("Open as a draft").check();
  await expectAccessible(page);

  work.git("commit", "-q", "--allow-empty", "-m", "Unseen");
  await dialog.getByRole("button", { name: "Push and open" }).click();
  await expect(dialog.getByRole("alert")).toBeVisible();
  await expect(dialog).toContainText(`at ${headOf(work)}`);
  expect(work.git("ls-remote", "origin", "greet")).toBe("");

  await page.reload();
  await expect(board.detail.getByText("No pull request yet")).toBeVisible();
  await board.press("Shift+O");
  await expect(dialog.getByLabel("Title")).toHaveValue("Greet <everyone>");
  await dialog.getByRole("button", { name: "Push and open" }).click();
  await expect(tabOf(page)).toContainText(/Greet <everyone>.*Draft/);
  expect((await github.stateOf(SHOP))?.pullRequests[1]).toMatchObject({ body: "Two\nlines", isDraft: true });

  work.git("commit", "-q", "--allow-empty", "-m", "More");
  await tabOf(page).getByRole("button", { name: "Push" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Push" }).click();
  await expect(board.messages).toContainText(`Pushed to ${SHOP}#1.`);
  expect(work.git("ls-remote", "origin", "greet")).toContain(headOf(work));
});

test("a merge is of the commit that was shown, and cleanup follows", async ({
  page,
  board,
  github,
  work,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  push(work);
  await github.repository(SHOP, { rebaseMergeAllowed: false, protectedRefs: ["greet"] });
  await github.pullRequest(SHOP, 1, { headRefName: "greet", isDraft: true });
  const server = await start();
  await refresh(server);
  await expect(board.card("Greet").getByRole("link", { name: "#1, Draft" })).toBeVisible();
  await board.card("Greet").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Merge…" }).click();
  const dialog = page.getByRole("dialog");
  const merge = dialog.getByRole("button", { name: "Merge", exact: true });
  await expect(dialog.getByRole("radio")).toHaveCount(2);
  await expect(dialog).toContainText(/draft/i);
  await expect(merge).toBeDisabled();

  await github.pullRequest(SHOP, 1, { isDraft: false });
  await refresh(server);
  await expect(merge).toBeEnabled();
  const shown = headOf(work);
  push(work.commit({ "late.txt": "x" }));
  await refresh(server);
  await expect(dialog).toContainText(`The branch has moved to ${headOf(work)}`);
  await expect(dialog).toContainText(`Only if its head is still ${shown}.`);
  await merge.click();
  await expect(dialog.getByRole("alert")).toBeVisible();
  expect((await github.stateOf(SHOP))?.pullRequests[1]?.state).toBe("OPEN");
  await expectAccessible(page);

  await dialog.getByRole("button", { name: "Show the new commit" }).click();
  await dialog.getByRole("radio", { name: "Squash" }).check();
  await dialog.getByLabel("Delete the branch on GitHub").check();
  const order = page.waitForRequest(/\/merge$/);
  await merge.click();
  expect((await order).postDataJSON()).toMatchObject({ method: "squash", delete_branch: true });
  await expect(dialog).toContainText(`${SHOP}#1 is merged into main.`);
  await expect(dialog.locator('[data-callout="attention"]')).toContainText("greet");
  await dialog.getByRole("button", { name: "Clean up…" }).click();
  await expect(dialog).toHaveAccessibleName("Clean up “Greet”");

  await board.press("Escape");
  const cleanUp = board.card("Greet", "done").getByRole("button", { name: "Clean up" });
  await cleanUp.click();
  await dialog.getByRole("button", { name: "Clean up" }).click();
  await expect(dialog).toBeHidden();
  await expect(cleanUp).toBeHidden();
  expect(existsSync(work.dir)).toBe(false);
});

test("the dialogs tell of work that a merge leaves out, and of merged commits", async ({
  page,
  board,
  github,
  work,
  start,
}) => {
  push(work);
  await github.pullRequest(SHOP, 1, { headRefName: "greet" });
  work.commit({ "late.txt": "x" });
  await refresh(await start());
  await board.card("Greet").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Merge…" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("greet has 1 unpushed commit, which a merge would leave out");
  await dialog.getByRole("radio", { name: "Squash" }).check();
  await dialog.getByRole("button", { name: "Merge", exact: true }).click();
  await dialog.getByRole("button", { name: "Not now" }).click();

  await board.card("Greet", "done").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Open a pull request…" }).click();
  await expect(dialog).toContainText(/greet still holds 1 merged commit.*git rebase --onto/);
});

test("a pull request of another repository is linked, chosen and dismissed", async ({
  page,
  board,
  github,
  work,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 40\d/);
  push(work);
  await github.pullRequest(SHOP, 1, { headRefName: "greet", title: "The code" });
  await github.pullRequest("example/docs", 5, { title: "The manual", mergeable: "CONFLICTING" });
  await refresh(await start());
  await board.card("Greet").getByRole("link", { name: "#1" }).click();
  await board.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill("link a pull");
  await board.press("Enter");
  const dialog = page.getByRole("dialog");
  const field = dialog.getByRole("textbox", { name: "Pull request" });
  await field.fill("example/docs#6");
  await board.press("Enter");
  await expect(dialog.getByRole("alert")).toBeVisible();
  await expect(field).toHaveValue("example/docs#6");
  await field.fill("https://github.com/example/docs/pull/5");
  await board.press("Enter");
  await expect(board.card("Greet").getByRole("link", { name: "docs#5, Conflicts" })).toBeAttached();

  const tab = tabOf(page);
  await expect(tab).toContainText("The code");
  await tab.getByRole("button", { name: "docs#5" }).click();
  await page.reload();
  await expect(tab).toContainText("The manual");
  await board.press("Shift+D");
  await expect(page.getByRole("option")).toHaveText([/docs#5 The manual/, /#1 The code/]);
  await board.press("Enter");
  await dialog.getByRole("button", { name: "Dismiss" }).click();
  await expect(tab).toContainText("The code");
  await expect(tab.getByRole("navigation")).toBeHidden();
});

test("an issue's prompt is shown as its author's before anything starts", async ({
  page,
  board,
  github,
  work,
  start,
}) => {
  const labels = ["bug", MARKUP, "p1", "ui"];
  await github.issue(SHOP, 7, { title: "Carts vanish", body: MARKUP, author: "stranger", assignees: ["dev"], labels });
  const server = await start();
  // Any program will do, as nothing is started.
  await post(server, "/api/settings", { claude: process.execPath });
  await post(server, "/api/projects", { path: work.dir, name: "shop" });
  await refresh(server);
  const card = board.card("Carts vanish", "backlog");
  await expect(card.getByRole("link", { name: "Issue #7" })).toHaveAttribute("href", /example\/shop\/issues\/7$/);
  await expect(card).toContainText(/bug, <img.*\+1/);

  const dialog = page.getByRole("dialog", { name: "Start issue #7" });
  const ways = [
    () => card.getByRole("button", { name: "Start" }).click(),
    () => card.dragTo(board.column("in_progress")),
  ];
  for (const way of ways) {
    await way();
    await expect(dialog).toContainText(`From ${SHOP}#7, written by stranger.`);
    await expect(dialog).toContainText(MARKUP);
    expect(await seriousFindings(page)).toEqual([]);
    await dialog.getByRole("button", { name: "Cancel" }).click();
  }
  await card.getByRole("link", { name: "Carts vanish" }).click();
  await expect(page.getByRole("region", { name: "Task" })).toContainText(/written by stranger.*<img/s);
  await expect(card).toBeVisible();
});

test("the settings show the login and each problem, and keep the choices", async ({
  page,
  root,
  github,
  work,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  push(work);
  await github.pullRequest(SHOP, 1, { headRefName: "greet" });
  await start("/settings?section=github");
  const section = page.getByRole("region", { name: "GitHub" });
  await section.getByRole("button", { name: "Refresh" }).click();
  await expect(section).toContainText(/dev on github\.com.* of 5,000 points left.*Following 1 pull request/s);
  await github.fault({ kind: "secondary", retryAfter: 600 });
  await section.getByRole("button", { name: "Refresh" }).click();
  await expect(section).toContainText("Nothing is asked until");

  const config = () => readFileSync(join(root, "andon/config.toml"), "utf8");
  for (const name of ["Failed checks", "Requested changes", "Merges"]) {
    await page.getByRole("switch", { name }).setChecked(name === "Merges");
  }
  await expect.poll(config).toContain('pull_requests = ["merged"]');

  await page.getByRole("region", { name: "Projects" }).getByRole("button", { name: /^shop/ }).click();
  await page.getByLabel("Issue search").fill("label:agent");
  await page.getByLabel("Issue template").fill("Fix {nothing}");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(page.getByRole("alert")).toContainText("{nothing}");
  await page.getByLabel("Issue template").fill("Fix {title}");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect.poll(config).toMatch(/issue_search = "label:agent".*issue_template = "Fix \{title\}"/s);
  await expectAccessible(page);
  await page.getByRole("switch", { name: "Issues in Backlog" }).click();
  await expect.poll(config).toContain('issue_search = ""');
});

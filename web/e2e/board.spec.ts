import { join } from "node:path";
import { ClaudeFiles } from "./support/claude-files.ts";
import { expect, test } from "./support/test.ts";

test("a card crosses the board as its files change, without a reload", async ({ page, board, claude, start }) => {
  const session = claude.working("Fix login");
  await start();
  let loads = 0;
  page.on("load", () => loads++);
  await expect(board.card("Fix login", "in_progress")).toContainText("box");
  await expect(page).toHaveTitle("andon");

  session.tool("Bash", { command: "touch made.txt" }).status("waiting");
  await expect(board.card("Fix login", "waiting")).toContainText(/Permission.*touch made\.txt/);
  await expect(page).toHaveTitle("(1) andon");
  await expect(page.locator("link[rel=icon]")).toHaveAttribute("href", /^data:image\/png/);

  session.reply("The pull request is open.").pullRequest(42).status("idle");
  const pullRequest = board.card("Fix login", "in_review").getByRole("link", { name: "#42" });
  await expect(pullRequest).toHaveAttribute("href", "https://github.com/example/shop/pull/42");
  expect(loads).toBe(0);
});

test("five columns fit, and Waiting puts approvals first and then the longest wait", async ({
  page,
  board,
  claude,
  start,
}) => {
  claude.idle("Idle for an hour", { hoursAgo: 1 });
  claude.idle("Idle for two hours", { hoursAgo: 2 });
  claude.blocked("Blocked just now");
  claude.closed("Unbroken".repeat(30));
  await start();
  await expect(board.titles("waiting")).toHaveText(["Blocked just now", "Idle for two hours", "Idle for an hour"]);
  await expect(board.column("waiting").getByRole("heading", { level: 3 })).toHaveText([
    "Needs approval 1",
    "Your turn 2",
  ]);
  await expect(page.locator("[data-column]")).toHaveCount(5);
  await expect(board.column("backlog")).toBeInViewport({ ratio: 1 });
  await expect(board.column("done")).toBeInViewport({ ratio: 1 });
});

test("a long column draws only what is in view, and keys reach the rest", async ({ board, claude, start }) => {
  for (let n = 1; n <= 300; n++) claude.closed(`Task ${n}`, { hoursAgo: n / 10 });
  await start();
  await expect(board.column("done").getByRole("heading")).toHaveText("Done 300");
  await expect(board.card("Task 1")).toBeVisible();
  expect(await board.titles().count()).toBeLessThan(30);
  await board.press(...Array(25).fill("j"));
  await expect(board.selected).toHaveText("Task 25");
  await expect(board.selected).toBeInViewport();
});

test("a finished turn needs you until its card is opened", async ({ page, board, claude, start }) => {
  const session = claude.working("Write the docs");
  await start();
  await expect(board.card("Write the docs", "in_progress")).toBeVisible();
  session.reply("They are written.").status("idle");
  const unread = board.card("Write the docs").getByRole("img", { name: "Unread" });
  await expect(unread).toBeVisible();

  await page.getByRole("button", { name: "1 needs you" }).click();
  await expect(board.transcript).toContainText("They are written.");
  await expect(unread).toBeHidden();
  await expect(page).toHaveTitle("Write the docs · andon");
});

test("filters live in the address", async ({ page, board, claude, root, start }) => {
  const laptop = new ClaudeFiles(join(root, "laptop"));
  claude.closed("Cart totals", { project: "shop", hoursAgo: 1 });
  claude.closed("Cart schema", { project: "api", hoursAgo: 2 });
  laptop.closed("Rate limits", { project: "api", hoursAgo: 3 });
  await start("/", { sources: { box: claude.dir, laptop: laptop.dir } });
  await expect(board.titles()).toHaveCount(3);

  await page.getByRole("button", { name: "Project" }).click();
  await page.getByRole("menuitemradio", { name: "api" }).click();
  await expect(board.titles()).toHaveText(["Cart schema", "Rate limits"]);
  await page.getByRole("textbox", { name: "Filter cards" }).fill("CART");
  await expect(page).toHaveURL(/\?project=%2Fhome%2Fdev%2Fapi&q=CART$/);
  await page.reload();
  await expect(board.titles()).toHaveText(["Cart schema"]);

  await page.getByRole("button", { name: "Machine" }).click();
  await page.getByRole("menuitemradio", { name: "laptop" }).click();
  await expect(page.getByRole("heading", { name: "No cards match" })).toBeVisible();
  await page.getByRole("link", { name: "Clear filters" }).click();
  await expect(board.titles()).toHaveCount(3);
  await page.goBack();
  await expect(page.getByRole("button", { name: "Machine: laptop" })).toBeVisible();
});

test("an empty board says what to do, and names the missing folders", async ({ page, root, start }) => {
  await start("/", { sources: { nas: join(root, "not-mounted") } });
  const main = page.getByRole("main");
  await expect(main).toContainText("andon demo");
  await expect(main).toContainText(join(root, "claude"));
  await expect(page.getByRole("region", { name: "Status" })).toContainText(join(root, "not-mounted"));
});

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { ClaudeFiles } from "./support/claude-files.ts";
import { expect, test } from "./support/test.ts";

test("a card is forgotten only after its dialog, and its draft goes with it", async ({ page, board, root, start }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const files = new ClaudeFiles(join(root, "claude"));
  const session = files.session("Secret plans").reply("Noted.");
  files.session("Other work").reply("Done.");
  await start();
  const dialog = page.getByRole("dialog", { name: "Forget “Secret plans”?" });
  const id = await board.card("Secret plans").getAttribute("data-card-id");
  await page.evaluate((key) => localStorage.setItem(key, '{"text":"Unsent"}'), `andon:reply:${id}`);

  await board.card("Secret plans").click();
  await page.keyboard.press("Shift+Z");
  await expect(dialog).toContainText(/Gone for good:.*Left as it is: Claude Code’s own transcript/s);
  await expect(dialog.getByRole("button", { name: "Cancel" })).toBeFocused();
  expect(await seriousFindings(page)).toEqual([]);
  await page.keyboard.press("Enter");
  await expect(dialog).toBeHidden();

  await board.detail.getByRole("button", { name: "Card actions" }).click();
  await page.getByRole("menuitem", { name: "More" }).click();
  await page.getByRole("menuitem", { name: "Forget…" }).click();
  await dialog.getByRole("button", { name: "Forget", exact: true }).click();
  await expect(page.getByText("The card is forgotten.")).toBeVisible();
  await expect(board.detail).toBeHidden();
  await expect(board.card("Secret plans")).toBeHidden();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("Unsent");

  await page.reload();
  await expect(board.card("Other work")).toBeVisible();
  await expect(board.card("Secret plans")).toBeHidden();
  expect(existsSync(session.transcript)).toBe(true);
});

test("forgetting says when it takes the only copy, and takes the card out of the results", async ({
  page,
  root,
  start,
}) => {
  const session = new ClaudeFiles(join(root, "claude")).session("Secret plans").reply("The zebra is in the barn.");
  await start();
  await page.goto(new URL("/search?q=zebra", page.url()).href);
  const snippet = page.locator("main").getByText("is in the barn").first();
  await expect(snippet).toBeVisible();
  const sync = () => fetch("/api/history/sync", { method: "POST" }).then((answer) => answer.json());
  await expect.poll(() => page.evaluate(sync)).toMatchObject({ sessions: 1, pending: 0 });
  rmSync(session.transcript);

  await snippet.click();
  await expect(page.getByText("Kept copy").first()).toBeVisible();
  await page.keyboard.press("Shift+Z");
  const dialog = page.getByRole("dialog", { name: "Forget “Secret plans”?" });
  await expect(dialog).toContainText(/That copy is the only one.*Left as it is: any fork/s);
  await dialog.getByRole("button", { name: "Forget", exact: true }).click();
  await expect(page.getByText("The card is forgotten.")).toBeVisible();
  await expect(page.getByText("Secret plans")).toHaveCount(0);
});

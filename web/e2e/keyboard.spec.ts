import { expect, test } from "./support/test.ts";

test.beforeEach(async ({ board, claude, start }) => {
  claude.working("Working");
  claude.blocked("Asks first", { hoursAgo: 2 });
  claude.blocked("Asks second", { hoursAgo: 1 });
  claude.closed("Finished last", { hoursAgo: 1 });
  claude.closed("Finished first", { hoursAgo: 2 });
  claude.archived("Ancient migration");
  await start();
  await expect(board.titles()).toHaveCount(5);
});

test("keys move the selection, open a card and come back to it", async ({ page, board }) => {
  const walk = [
    ["j", "Asks first"],
    ["ArrowDown", "Asks second"],
    ["l", "Finished first"],
    ["k", "Finished last"],
    ["h", "Asks first"],
    ["ArrowLeft", "Working"],
    ["w", "Asks first"],
    ["w", "Asks second"],
    ["w", "Asks first"],
  ] as const;
  for (const [key, title] of walk) {
    await board.press(key);
    await expect(board.selected).toHaveText(title);
  }
  await board.press("Enter");
  await expect(page).toHaveURL(/\/cards\/card_/);
  await expect(board.detail.getByRole("heading", { name: "Asks first" })).toBeVisible();
  await board.press("f", "j");
  await expect(board.detail.getByRole("heading", { name: "Asks second" })).toBeVisible();
  await expect(page.getByRole("navigation", { name: "Cards" })).toBeVisible();
  await board.press("Escape");
  await expect(board.detail).toBeHidden();
  await expect(board.selected).toHaveText("Asks second");
  await expect(board.selected).toBeFocused();
});

test("keys pin, rename, move, archive and undo", async ({ page, board }) => {
  await board.press("j", "l", "j", "p");
  await expect(board.titles("done")).toHaveText(["Finished first", "Finished last"]);

  await board.press("r");
  await expect(page.getByRole("textbox", { name: "Title" })).toBeFocused();
  await page.keyboard.type("Keeper");
  await board.press("Enter");
  await expect(board.titles("done")).toHaveText(["Keeper", "Finished last"]);

  await board.press("m");
  await expect(page.getByRole("menu")).toBeVisible();
  await board.press("1");
  await expect(board.card("Keeper", "backlog")).toBeVisible();

  await board.press("e");
  await expect(board.messages).toContainText("Archived “Keeper”");
  await expect(board.card("Keeper")).toBeHidden();
  await board.press("z");
  await expect(board.card("Keeper", "backlog")).toBeVisible();
});

test("typing and composing never fire a shortcut", async ({ page, board }) => {
  await board.press("j");
  await page.locator("body").dispatchEvent("keydown", { key: "j", isComposing: true });
  await board.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Next card that needs you");
  await expect(board.selected).toHaveText("Asks first");

  await board.press("Escape", "/");
  await page.keyboard.type("worki");
  await expect(board.titles()).toHaveText(["Working"]);
  const field = page.getByRole("textbox", { name: "Filter cards" });
  await field.dispatchEvent("keydown", { key: "Escape", isComposing: true });
  await expect(field).toHaveValue("worki");
  await board.press("Escape");
  await expect(board.titles()).toHaveCount(5);
});

test("the palette finds cards, archived cards and commands", async ({ page, board }) => {
  async function run(words: string, found: string) {
    await board.press("ControlOrMeta+k");
    await page.getByRole("combobox").fill(words);
    await expect(page.getByRole("option", { selected: true })).toContainText(found);
    await board.press("Enter");
  }
  await run("last fini", "Finished last");
  await expect(board.detail.getByRole("heading", { name: "Finished last" })).toBeVisible();
  await run("move backlog", "Move to Backlog");
  await expect(board.card("Finished last", "backlog")).toBeVisible();
  await run("ancient", "Ancient migration");
  await expect(board.detail.getByRole("heading", { name: "Ancient migration" })).toBeVisible();
  await run("rename", "Rename");
  await expect(page.getByRole("textbox", { name: "Title" })).toBeFocused();
  await board.press("Escape");
  await run("go archive", "Go to the archive");
  await expect(page).toHaveURL(/\/archive$/);
});

import { expect, test } from "./support/test.ts";

test("the archive pages as it scrolls, searches on the server, and restores", async ({
  page,
  board,
  claude,
  start,
}) => {
  for (let n = 1; n <= 250; n++) claude.archived(n === 240 ? "Needle" : `Old task ${n}`, 100 + n);
  await start("/archive");
  await expect(page.getByRole("heading", { name: "250 archived cards" })).toBeVisible();
  await board.card("Old task 1").hover();
  await expect(async () => {
    await page.mouse.wheel(0, 5_000);
    expect(await board.card("Old task 250").count()).toBe(1);
  }).toPass({ intervals: [50] });
  expect(await board.titles().count()).toBeLessThan(50);

  await page.getByRole("textbox", { name: "Search the archive" }).fill("needle");
  await expect(board.titles()).toHaveText(["Needle"]);
  await page.getByRole("button", { name: "Restore" }).click();
  await expect(page.getByRole("heading", { name: "No archived cards match" })).toBeVisible();
  await page.getByRole("link", { name: "Board" }).click();
  await expect(board.card("Needle", "done")).toBeVisible();
});

test("a card dropped on Archive goes there, and its address still opens it", async ({ page, board, claude, start }) => {
  claude.closed("Tidy the parser");
  await start();
  const archive = page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name: "Archive" });
  await board.card("Tidy the parser").dragTo(archive);
  await expect(board.messages).toContainText("Archived");
  await archive.click();
  await board.card("Tidy the parser", "archive").getByRole("link").click();
  await page.reload();
  await expect(board.transcript).toContainText("That is done.");
});

test("an address with no card says so", async ({ board, start, expectedErrors }) => {
  expectedErrors.push(/status of 404/);
  await start("/cards/card_missing");
  await expect(board.detail).toContainText("No such card");
});

import type { Route } from "@playwright/test";
import { expect, test } from "./support/test.ts";

test("dragging moves a card for good, and Undo brings it back", async ({ page, board, claude, start }) => {
  claude.idle("Tidy the parser");
  await start();
  await board.card("Tidy the parser").dragTo(board.column("done"));
  await expect(board.card("Tidy the parser", "done")).toBeVisible();
  await board.messages.getByRole("button", { name: "Undo" }).click();
  await expect(board.card("Tidy the parser", "waiting")).toBeVisible();

  await board.card("Tidy the parser").dragTo(board.column("in_review"));
  await expect(board.messages).toContainText("to In Review");
  await page.reload();
  await expect(board.card("Tidy the parser", "in_review")).toBeVisible();
});

test("a column that refuses a card says why", async ({ page, board, claude, start }) => {
  claude.idle("Tidy the parser");
  await start();
  await board.card("Tidy the parser").hover();
  await page.mouse.down();
  await board.column("backlog").hover();
  await board.column("in_progress").hover();
  await expect(board.column("in_progress")).toContainText("when Claude starts to work");
  await board.column("in_progress").hover();
  await page.mouse.up();
  await expect(board.messages).toContainText("Not moved to In Progress.");
  await expect(board.card("Tidy the parser", "waiting")).toBeVisible();
});

test("the menu offers the same moves, and a blocked card says that it stays", async ({
  page,
  board,
  claude,
  start,
}) => {
  claude.blocked("Fix login");
  await start();
  await board.card("Fix login").click({ button: "right" });
  const moves = page.getByRole("group", { name: "Move to" }).getByRole("menuitem");
  await expect(moves).toContainText(["Backlog", "In Review", "Done"]);
  await expect(moves).toHaveCount(3);
  await moves.last().click();
  await expect(board.messages).toContainText("stays in Waiting");
  await expect(board.card("Fix login", "waiting")).toBeVisible();
});

test("an edit shows at once, and rolls back with the cause if it is refused", async ({
  page,
  board,
  claude,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 500/);
  claude.idle("Tidy the parser");
  await start();
  let hold: (route: Route) => void = () => {};
  const held = new Promise<Route>((resolve) => {
    hold = resolve;
  });
  await page.route("**/edits", hold);

  await board.choose("Tidy the parser", "Done");
  await expect(board.card("Tidy the parser", "done")).toBeVisible();
  const route = await held;
  expect(route.request().headers()["idempotency-key"]).toMatch(/^[0-9a-f-]{36}$/);
  await route.fulfill({
    status: 500,
    json: { kind: "internal", message: "The disk is full.", hint: "Free some space." },
  });
  await expect(board.card("Tidy the parser", "waiting")).toBeVisible();
  await expect(page.getByRole("alert")).toContainText(/The disk is full\..*Free some space\./);
});

test("the timeline records an edit as it is made", async ({ page, board, claude, start }) => {
  claude.idle("Tidy the parser");
  await start();
  await board.card("Tidy the parser").click();
  await page.getByRole("tab", { name: "Timeline" }).click();
  const events = board.detail.getByRole("listitem");
  await expect(events.filter({ hasText: "Waiting · Your turn" })).toHaveCount(1);
  await board.detail.getByRole("button", { name: "Pin", exact: true }).click();
  await expect(events.first()).toContainText("Pinned");
  await page.reload();
  await expect(events.first()).toContainText("Pinned");
});

test("messages never cover the place of an open card's reply box", async ({ page, board, claude, start }) => {
  const title = "Fix the login, which has a title that takes several lines of any message about it";
  claude.working(title);
  await start();
  await board.card(title).click();
  await expect(board.transcript).toBeVisible();
  await board.press("e");
  await expect(board.messages).toContainText("Archived");
  // The pointer holds a message for as long as it is thought to be there.
  await board.messages.getByRole("status").dispatchEvent("pointerover");

  async function overlaps() {
    const [a, b] = [await board.messages.boundingBox(), await board.detail.locator(".composer").boundingBox()];
    if (!a?.height || !b) return null;
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  }
  // The last is a phone with its keyboard up.
  for (const [width, height] of [
    [800, 900],
    [390, 844],
    [390, 420],
  ] as const) {
    await page.setViewportSize({ width, height });
    await expect.poll(overlaps, `${width} by ${height}`).toBe(false);
  }
  await page.setViewportSize({ width: 1440, height: 900 });
  await expect.poll(overlaps).toBe(false);
  await board.press("f");
  await expect(page.getByRole("main")).toHaveAttribute("data-layout", "focus");
  await expect.poll(overlaps).toBe(false);
});

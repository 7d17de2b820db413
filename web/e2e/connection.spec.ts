import { expect, test } from "./support/test.ts";

test.beforeEach(({ expectedErrors }) => {
  expectedErrors.push(/WebSocket connection|ERR_CONNECTION|ERR_EMPTY_RESPONSE|status of 401/);
});

test("a lost connection shows, and heals with what was missed", async ({ page, board, claude, start, serve }) => {
  const session = claude.working("Fix login");
  const first = await start();
  await board.card("Fix login", "in_progress").click();
  await expect(board.transcript).toContainText("Please: Fix login");
  const status = page.getByRole("region", { name: "Status" });

  await first.stop();
  await expect(status).toContainText("Connection lost");
  await expect(page).toHaveTitle(/Offline/);
  session.reply("Fixed while you were away.").status("idle");

  await serve({ port: Number(new URL(first.url).port) });
  await expect(board.card("Fix login", "waiting")).toBeVisible();
  await expect(board.transcript).toContainText("Fixed while you were away.");
  await expect(status).toBeHidden();
});

test("a browser that is signed out is told how to get back in", async ({ page, board, claude, start, serve }) => {
  claude.working("Fix login");
  const first = await start();
  await expect(board.card("Fix login")).toBeVisible();
  await page.context().clearCookies();
  await first.stop();
  await serve({ port: Number(new URL(first.url).port) });
  await expect(page.getByRole("region", { name: "Status" })).toContainText("Run andon again");
});

test("the cards come before the bundle has run, on the one socket", async ({ page, board, claude, serve }) => {
  const session = claude.working("Fix login");
  const server = await serve();
  let sockets = 0;
  const heard = new Promise((resolve) =>
    page.on("websocket", (socket) => {
      sockets++;
      socket.once("framereceived", resolve);
    }),
  );
  await page.route("**/assets/app.js", (route) => heard.then(() => route.fallback()));
  await board.open(server);
  await expect(board.card("Fix login", "in_progress")).toBeVisible();
  session.reply("Fixed.").status("idle");
  await expect(board.card("Fix login", "waiting")).toBeVisible();
  expect(sockets).toBe(1);
});

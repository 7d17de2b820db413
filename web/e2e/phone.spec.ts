import { expect, test } from "./support/test.ts";

test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

test("a phone shows one column at a time, Waiting first", async ({ page, board, claude, start }) => {
  claude.blocked("Fix login");
  claude.working("Add a cache");
  await start();
  await expect(board.titles()).toHaveText(["Fix login"]);
  await expect(board.card("Fix login")).toBeInViewport({ ratio: 1 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

  await page.getByRole("button", { name: "In Progress" }).tap();
  await expect(board.titles()).toHaveText(["Add a cache"]);
  await board.card("Add a cache").tap();
  await expect(board.transcript).toContainText("Please: Add a cache");
  await page.goBack();

  await page.getByRole("button", { name: "Card actions" }).tap();
  await page.getByRole("menuitem", { name: "Done" }).tap();
  await page.getByRole("button", { name: "1 Done" }).tap();
  await expect(board.card("Add a cache", "done")).toBeVisible();
});

test("closing a card that a link opened leaves a phone on Waiting", async ({ page, board, claude, serve }) => {
  claude.blocked("Fix login");
  claude.working("Add a cache");
  const server = await serve();
  await board.open(server);
  await page.getByRole("button", { name: "1 In Progress" }).tap();
  const id = await board.card("Add a cache").getAttribute("data-card-id");
  const heard = page.waitForEvent("websocket").then((socket) => socket.waitForEvent("framereceived"));
  await page.route("**/assets/app.js", (route) => heard.then(() => route.fallback()));
  await page.goto(`${server.url}/cards/${id}`);
  await board.detail.getByRole("button", { name: "Close" }).tap();
  await expect(board.titles()).toHaveText(["Fix login"]);
});

test("the manifest and its icons are served", async ({ page, start }) => {
  const { url } = await start();
  const link = page.locator("link[rel=manifest]");
  await expect(link).toHaveAttribute("crossorigin", "use-credentials");
  const manifest = await (await page.request.get(url + (await link.getAttribute("href")))).json();
  expect(manifest.display).toBe("standalone");
  expect(manifest.icons.length).toBeGreaterThan(1);
  for (const { src, type } of manifest.icons) {
    expect((await page.request.get(url + src)).headers()["content-type"]).toBe(type);
  }
});

test("filters that are chosen stay readable, and New task covers no card", async ({ page, board, claude, start }) => {
  const project = "a-project-with-a-name-that-goes-on-and-on";
  for (let n = 0; n < 10; n++) claude.blocked(`Fix login ${n}`, { project });
  await start(`/?project=/home/dev/${project}&machine=box`);
  const machine = page.getByRole("button", { name: "Machine: box" });
  await expect(machine).toBeInViewport({ ratio: 1 });
  expect(await machine.locator(".truncate").evaluate((name) => name.scrollWidth - name.clientWidth)).toBe(0);

  const button = await page.getByRole("button", { name: "New task" }).boundingBox();
  const list = await board.column("waiting").locator(".card-list").boundingBox();
  expect((button?.y ?? 0) + (button?.height ?? Number.NaN)).toBeLessThanOrEqual(list?.y ?? 0);
});

test("the header leads to every page", async ({ page, claude, start }) => {
  claude.blocked("Fix login");
  await start();
  for (const name of ["Usage", "Audit", "Settings"]) {
    const more = page.getByRole("button", { name: "More pages" });
    await expect(more).toBeInViewport({ ratio: 1 });
    await more.tap();
    await page.getByRole("menuitem", { name }).tap();
    await expect(page).toHaveURL(new RegExp(`/${name.toLowerCase()}$`));
  }
});

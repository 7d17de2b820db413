import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { expect, test } from "./support/test.ts";

test("a channel is added, tested and removed, and its secret never comes back", async ({ page, root, start }) => {
  const statuses = [403, 200];
  const slack = createServer((_, answer) => answer.writeHead(statuses.shift() ?? 500).end()).listen(0, "127.0.0.1");
  await page.emulateMedia({ reducedMotion: "reduce" });
  await start("/settings");
  const [section, dialog] = [page.getByRole("region", { name: "Notifications" }), page.getByRole("dialog")];
  const config = () => readFileSync(join(root, "andon/config.toml"), "utf8");

  await section.getByRole("button", { name: "Add a channel" }).click();
  await expect(dialog.getByRole("textbox", { name: "Topic" })).toHaveValue(/^andon-\w{20}$/);
  expect(await seriousFindings(page)).toEqual([]);
  await dialog.getByRole("radio", { name: "Slack" }).check();
  await dialog.getByLabel("Webhook URL").fill(`http://127.0.0.1:${(slack.address() as AddressInfo).port}/canary`);
  await dialog.getByRole("button", { name: "Add" }).click();
  await expect(section).toContainText("Nothing has been sent yet.");
  expect(config()).toContain("/canary");

  const banner = page.getByText("Notifications do not reach the channel slack");
  await section.getByRole("button", { name: "Test slack" }).click();
  await expect(section).toContainText("It refused the credentials (HTTP 403)");
  await expect(banner).toBeVisible();
  expect(await seriousFindings(page)).toEqual([]);
  await section.getByRole("button", { name: "Test slack" }).click();
  await expect(section).toContainText("Sent ");
  await expect(banner).toBeHidden();
  expect(await page.content()).not.toContain("canary");
  slack.close();

  await section.getByLabel("Quiet hours").fill("22-7");
  await page.keyboard.press("Enter");
  await expect(section.getByLabel("Quiet hours")).toHaveValue("22:00-07:00");
  await expect(section.getByLabel("Time zone")).toHaveValue("Asia/Tokyo");
  await section.getByRole("button", { name: "Remove slack" }).click();
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect.poll(config).not.toContain("canary");
});

test.use({ timezoneId: "Asia/Tokyo", permissions: ["notifications"] });

test("two tabs show one notice, none while its card is looked at, and a click opens it", async ({
  page,
  context,
  root,
  claude,
  board,
  start,
}) => {
  mkdirSync(join(root, "andon"));
  writeFileSync(join(root, "andon/config.toml"), '[notifications]\ngrace = "0s"\nmerge_within = "0s"\n');
  const watched = claude.working("Watched");
  await page.clock.install();
  const server = await start("/settings");
  const started = context.waitForEvent("serviceworker");
  await page.getByRole("switch", { name: "Notify in this browser" }).click();
  await expect(page.getByRole("switch", { name: "Notify in this browser" })).toBeChecked();
  const worker = await started;
  await worker.evaluate(`{
    const show = registration.showNotification.bind(registration);
    self.titles = [];
    registration.showNotification = (title, options) => show(title, options).then(() => titles.push(title));
  }`);
  const titles = () => worker.evaluate("titles");

  const other = await context.newPage();
  await other.goto(server.url);
  await expect(other.getByText("Watched")).toBeVisible();
  await page.getByRole("link", { name: "Board" }).click();
  await board.card("Watched").click();
  await expect(board.detail).toBeVisible();

  watched.tool("Bash", { command: "ls" }).status("waiting");
  await expect(board.card("Watched", "waiting")).toBeVisible();
  claude.blocked("Fix login");
  await expect.poll(titles).toEqual(["Fix login"]);
  // The person walks away. Between the jumps the server speaks, or the page would take it for lost.
  for (const title of ["One", "Two", "Three"]) {
    claude.working(title);
    await expect(board.card(title)).toBeAttached();
    await page.clock.fastForward(21_000);
  }
  await expect.poll(titles).toEqual(["Fix login", "Watched"]);

  await other.close();
  // Only a real click may move the focus, so the last step of this one is refused.
  await worker.evaluate(`registration.getNotifications().then((all) => {
    const event = new NotificationEvent("notificationclick", { notification: all.find(({ title }) => title === "Fix login") });
    event.waitUntil = (work) => work.catch(() => {});
    dispatchEvent(event);
  })`);
  await expect(board.detail.getByRole("heading", { name: "Fix login" })).toBeVisible();
});

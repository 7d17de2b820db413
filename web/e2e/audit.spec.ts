import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { post } from "./support/server.ts";
import { expect, test } from "./support/test.ts";

test.use({ timezoneId: "Asia/Tokyo" });

/** Leaves an event in the drop box, as a hook does. */
function leave(root: string, id: string, fields: object) {
  const who = { actor: "deploys", origin: "hook", card_id: null };
  const event = { id, at: "2026-05-10T12:00:00Z", kind: "answer", summary: id, input: {}, ...who, ...fields };
  const file = join(root, "andon/audit-inbox", id);
  mkdirSync(join(file, ".."), { recursive: true });
  writeFileSync(`${file}.draft`, JSON.stringify({ event, session: null }));
  renameSync(`${file}.draft`, `${file}.json`);
}

test("the trail fills by itself, shows exact inputs, filters in the address and exports", async ({
  page,
  board,
  root,
  start,
}) => {
  const server = await start("/audit");
  await expect(page.getByRole("heading", { name: "Nothing is recorded yet" })).toBeVisible();
  const card = await post(server, "/api/cards", { project: root, title: "Ship it", task: { prompt: "Go" } });

  for (let n = 1; n <= 101; n++) leave(root, `old-${String(n).padStart(3, "0")}`, {});
  leave(root, "eve", { at: "2026-05-14T14:59:00Z", summary: "=1+1" });
  const input = { tool: "Bash", input: { command: 'echo "<b>hi</b>"\nrm \u202eabc' } };
  leave(root, "ask", { at: "2026-05-14T15:00:00Z", kind: "ask", actor: "Claude", card_id: card.id, input });
  const rows = page.locator(".audit-summary");
  await expect(rows.first()).toHaveText("ask");
  await page.reload();
  await page.getByRole("button", { name: "Show older events" }).click();
  await expect(rows).toHaveCount(103);

  await page.getByLabel("From", { exact: true }).fill("2026-05-14");
  await expect(rows).toHaveText(["ask", "=1+1"]);
  await page.getByLabel("To", { exact: true }).fill("2026-05-14");
  await expect(rows).toHaveText(["=1+1"]);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Export CSV" }).click(),
  ]);
  const lines = readFileSync(await download.path(), "utf8").split("\r\n");
  expect(lines.slice(1)).toEqual(["2026-05-14T14:59:00.000Z,answer,deploys,hook,,,'=1+1,{},eve", ""]);

  await page.getByRole("textbox", { name: "Search the trail" }).fill("<B>hi");
  await page.getByRole("button", { name: "Show all events" }).click();
  await page.getByRole("button", { name: "Kind" }).click();
  await page.getByRole("menuitemradio", { name: "Ask", exact: true }).click();
  await expect(page).toHaveURL(/\/audit\?kind=ask$/);
  await expect(rows).toHaveText(["ask"]);
  await page.getByRole("button", { name: "Actor" }).click();
  await expect(page.getByRole("menuitemradio")).toHaveText(["All actors", "Claude", "deploys"]);
  await page.keyboard.press("Escape");
  await rows.click();
  await expect(page.locator("pre").first()).toHaveText('echo "<b>hi</b>"\nrm U+202Eabc');
  expect(await seriousFindings(page)).toEqual([]);

  await page.setViewportSize({ width: 390, height: 800 });
  expect(await page.locator(".audit-events").evaluate((list) => list.scrollWidth)).toBe(390);
  await page.locator(".audit-particulars").getByRole("link", { name: "Ship it" }).click();
  await expect(board.detail).toContainText("Ship it");
  await page.goBack();
  await expect(rows).toHaveText(["ask"]);
});

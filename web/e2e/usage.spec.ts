import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import type { Session } from "./support/claude-files.ts";
import { expect, test } from "./support/test.ts";

test.use({ timezoneId: "Asia/Kathmandu" });

function spend(session: Session, model: string, output: number, timestamp = new Date().toISOString()) {
  const usage = { output_tokens: output, cache_read_input_tokens: 50_000 };
  const message = { id: `${model} ${output}`, model, content: [], stop_reason: "end_turn", usage };
  appendFileSync(session.transcript, `${JSON.stringify({ type: "assistant", message, timestamp })}\n`);
}

test("usage shows on cards and on its page, follows the work and the prices, and keeps its filters", async ({
  page,
  board,
  claude,
  root,
  start,
}) => {
  test.slow();
  const shop = claude.session("Fix <b>the cart</b>").status("idle");
  spend(shop, "claude-haiku-4-5", 199_000, "2025-05-14T18:15:00Z");
  spend(shop, "claude-haiku-4-5", 399_000);
  spend(claude.session("Write a post", { project: "blog" }), "mystery", 950_000);
  await start();
  await expect(page.locator(".meter")).toHaveText(["25% of context used$3.00", "unpriced"]);

  await page.keyboard.type("gc");
  const cost = page.locator(".usage-figure").first();
  const rows = (name: string) => page.getByRole("table", { name, exact: true }).locator("tbody tr");
  await expect(cost).toHaveText("$2.00+");
  await expect(page.getByText("1M tokens are unpriced: mystery.")).toBeVisible();
  await expect(rows("Models")).toHaveText([/claude-haiku-4-5.*\$2\.00$/, /mystery.*unpriced$/]);

  spend(shop, "claude-haiku-4-5", 99_000);
  await expect(cost).toHaveText("$2.50+");
  writeFileSync(join(root, "andon/config.toml"), "[prices.mystery]\ninput = 0\noutput = 10\n");
  await expect(cost).toHaveText("$12.00");
  shop.prompt("Go on").status("busy");
  await expect(page.getByRole("img", { name: "Time spent waiting for you" })).toBeVisible();
  await page.getByText("Show as a table").first().click();
  expect(await seriousFindings(page)).toEqual([]);

  await rows("Projects").getByRole("link", { name: "shop" }).click();
  await page.getByRole("link", { name: "All", exact: true }).click();
  await expect(cost).toHaveText("$3.50");
  await page.getByLabel("To", { exact: true }).fill("2025-05-14");
  await expect(page.getByRole("heading", { name: "No usage in this range" })).toBeVisible();
  await page.getByLabel("To", { exact: true }).fill("2025-05-15");
  await expect(page).toHaveURL(/\/usage\?project=%2Fhome%2Fdev%2Fshop&range=\.\.2025-05-15$/);
  await page.reload();
  await page.getByText("Show as a table").click();
  await expect(rows("Usage by day")).toHaveText([/^2025-05-15.*\$1\.00$/]);

  await page.setViewportSize({ width: 390, height: 800 });
  await expect.poll(() => page.locator(".usage-scroller").evaluate((part) => part.scrollWidth)).toBe(390);
  await page.setViewportSize({ width: 1440, height: 900 });
  await rows("Cards").getByRole("link", { name: "Fix <b>the cart</b>" }).click();
  await expect(board.detail).toBeVisible();
  await page.keyboard.press("f");
  await expect(page.getByRole("complementary", { name: "Properties" })).toContainText("50K of 200K (25%)");
});

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { ClaudeFiles } from "./support/claude-files.ts";
import { expect, test } from "./support/test.ts";

test("history is announced once, shows its use, and keeps a card readable", async ({
  page,
  root,
  board,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/400/);
  const local = new ClaudeFiles(join(root, "claude"));
  const session = local.closed("Fix the login");
  local.closed("Rotate the keys", { project: "vault" });
  await page.emulateMedia({ reducedMotion: "reduce" });
  await start();
  const notice = page.getByRole("complementary", { name: "Kept history" });
  const section = page.getByRole("region", { name: "History" });
  const config = () => readFileSync(join(root, "andon/config.toml"), "utf8");

  await notice.getByRole("button", { name: "Change" }).click();
  await expect(section).toContainText("2 sessions kept");
  await section.getByLabel("Budget", { exact: true }).fill("plenty");
  await page.keyboard.press("Enter");
  await expect(section.getByRole("alert")).toContainText("with its unit");
  await section.getByLabel("Budget", { exact: true }).fill("2 GB");
  await page.keyboard.press("Enter");
  await expect(section).toContainText("of 2 GB");
  expect(await seriousFindings(page)).toEqual([]);
  await page.getByRole("button", { name: /vault/ }).click();
  await page.getByRole("switch", { name: "Keep history" }).click();
  await expect.poll(config).toContain("keep_history = false");

  await page.goBack();
  await notice.getByRole("button", { name: "Got it" }).click();
  await expect(notice).toBeHidden();
  expect(config()).toContain("enabled = true");

  rmSync(session.transcript);
  await expect(board.card("Fix the login")).toContainText("Kept copy");
  await board.card("Fix the login").getByText("Fix the login").click();
  await expect(page.getByText("Please: Fix the login")).toBeVisible();
  expect(await seriousFindings(page)).toEqual([]);
});

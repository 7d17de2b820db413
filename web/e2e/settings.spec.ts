import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { ClaudeFiles } from "./support/claude-files.ts";
import { expect, test } from "./support/test.ts";

test("the offer shows the change that it makes, and can be undone and declined", async ({ page, root, start }) => {
  const [file, theirs] = [join(root, "claude/settings.json"), '{\n  "env": { "KEY": "SECRET" }\n}\n'];
  mkdirSync(join(root, "claude"));
  writeFileSync(file, theirs);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await start();
  const [offer, dialog] = [page.getByRole("complementary", { name: "Hooks" }), page.getByRole("dialog")];

  await offer.getByRole("button", { name: "Set up" }).click();
  await expect(dialog).toContainText("PermissionRequest");
  await expect(dialog).not.toContainText("SECRET");
  expect(await seriousFindings(page)).toEqual([]);
  const shown = (await dialog.locator("[data-line=added]").allTextContents()).map((line) => `${line.slice(1)}\n`);
  expect(readFileSync(file, "utf8")).toBe(theirs);
  await dialog.getByRole("button", { name: "Install" }).click();
  await expect(dialog).toBeHidden();
  await expect(offer).toBeHidden();
  expect(readFileSync(file, "utf8")).toBe(`{\n${shown.join("")}${theirs.slice(2)}`);

  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("pair");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/\/settings\?section=devices$/);
  await expect(page.getByLabel("Grace period")).toBeAttached();
  await expect(page.getByRole("region", { name: "Devices" })).toBeInViewport({ ratio: 0.9 });
  await page.setViewportSize({ width: 390, height: 800 });
  await page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name: "General" }).click();
  await expect(page.getByRole("heading", { name: "General" })).toBeInViewport();
  await page.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("region", { name: "Hooks" })).toContainText("Not installed");
  expect(readFileSync(file, "utf8")).toBe(theirs);

  await page.goBack();
  await offer.getByRole("button", { name: "No thanks" }).click();
  await expect(offer).toBeHidden();
  expect(readFileSync(join(root, "andon/config.toml"), "utf8")).toBe("offer_hooks = false\n");
});

test("settings are saved as they are typed, and a refusal keeps the text", async ({
  page,
  root,
  board,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 40[04]/);
  const config = join(root, "andon/config.toml");
  const saved = () => (existsSync(config) ? readFileSync(config, "utf8") : "");
  new ClaudeFiles(join(root, "claude")).closed("Fix login", { project: "shop" });
  await page.emulateMedia({ reducedMotion: "reduce" });
  await start("/settings");
  await expect(page.getByRole("region", { name: "Missing programs" })).toContainText("npm install");

  const archiveAfter = page.getByLabel("Archive after");
  await archiveAfter.fill("soon");
  await archiveAfter.press("Enter");
  await expect(page.getByRole("alert")).toContainText("should be a time");
  await expect(archiveAfter).toHaveValue("soon");
  await archiveAfter.fill("7d");

  await page.getByRole("button", { name: /^shop/ }).click();
  await page.getByLabel("Name", { exact: true }).fill("Web shop");
  await page.getByLabel("Prompt template").fill("{prompt}\n<b>Test it.</b>");
  await page.getByRole("switch", { name: "Hide from the board" }).click();
  await page.getByLabel("Permissions").selectOption("plan");
  await expect(page.getByRole("button", { name: /^Web shop.*Hidden/ })).toBeVisible();
  for (const line of ['archive_after = "7d"', 'name = "Web shop"', "<b>Test it.</b>", 'permission_mode = "plan"']) {
    await expect.poll(saved).toContain(line);
  }
  expect(await seriousFindings(page)).toEqual([]);

  const add = page.getByLabel("Add a project");
  await add.fill("~/nowhere");
  await add.press("Enter");
  await expect(page.getByRole("alert")).toContainText("There is no folder");
  await add.fill("~");
  await add.press("Enter");
  await expect(page.getByRole("group", { name: "Settings of home" })).toBeVisible();

  await page.getByRole("link", { name: "Board" }).first().click();
  await expect(page.getByRole("complementary", { name: "Hooks" })).toBeVisible();
  await expect(board.card("Fix login")).toBeHidden();
  writeFileSync(config, "");
  await expect(board.card("Fix login")).toBeVisible();

  await page.getByRole("link", { name: "Settings" }).click();
  await archiveAfter.fill("never ever");
  await page.goBack();
  await expect(board.messages).toContainText(/Not saved.*should be a time/);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { ClaudeFiles } from "./support/claude-files.ts";
import { expect, test } from "./support/test.ts";

test("a gate is written against the history, added, edited and removed", async ({
  page,
  root,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  const config = () => readFileSync(join(root, "andon/config.toml"), "utf8");
  const session = new ClaudeFiles(join(root, "claude")).session("Fix login").prompt("Ship it");
  for (const command of ['git commit -m "git push"', "npm test && git push -u origin fix", "git push --force"]) {
    session.tool("Bash", { command }, { text: "" });
  }
  await page.emulateMedia({ reducedMotion: "reduce" });
  await start("/settings");
  const [section, dialog] = [page.getByRole("region", { name: "Gates" }), page.getByRole("dialog")];
  const commands = dialog.getByLabel("Commands");

  await section.getByRole("button", { name: "Add a gate" }).click();
  await dialog.getByRole("button", { name: "Pushes" }).click();
  await expect(dialog).toContainText("It would have caught 2 of 3 tool calls.");
  await dialog.getByLabel("Try a command").fill("sudo git -C shop push");
  await expect(dialog).toContainText("Asks you. It runs git -C shop push.");
  expect(await seriousFindings(page)).toEqual([]);
  await dialog.getByRole("button", { name: "Add gate" }).click();
  await expect(page.getByText("Your gates hold nothing")).toBeVisible();

  await section.getByRole("button", { name: /^pushes/ }).click();
  await commands.fill("git 'push");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog.getByRole("alert")).toContainText("never closed");
  await commands.fill("git push -f");
  await expect(dialog.getByRole("listitem")).toHaveText([/git push --force/]);
  await dialog.getByLabel("When it catches a call").selectOption("Deny it");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(section).toContainText("Denies");
  expect(config()).toBe('[[gates]]\nname = "pushes"\ncommands = ["git push -f"]\ndeny = true\n');

  await section.getByRole("button", { name: "Remove the gate pushes" }).click();
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("Your gates hold nothing")).toBeHidden();
  expect(config()).toBe("");
});

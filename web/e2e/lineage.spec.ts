import { readFileSync } from "node:fs";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { ClaudeFiles } from "./support/claude-files.ts";
import { expect, test } from "./support/test.ts";

test.use({ hasTouch: true });

test("a turn is gone back to and forked from, by mouse, keys and touch", async ({ page, board, root, start }) => {
  const session = new ClaudeFiles(join(root, "claude")).session("Tidy the parser").reply("First answer.");
  session.prompt("Now the lexer").reply("Second answer.").prompt("And the docs").reply("Third answer.");
  const original = readFileSync(session.transcript, "utf8");
  await start();
  await board.card("Tidy the parser").click();
  const answers = board.transcript.getByText(/^\w+ answer\.$/);
  const goBack = page.getByRole("dialog", { name: "Go back to a turn" });
  const fork = page.getByRole("dialog", { name: "Fork this card" });

  await expect(board.transcript.getByRole("button", { name: "Go back to here" })).toHaveCount(2);
  await board.transcript.getByRole("button", { name: "Go back to here" }).first().click();
  await expect(goBack).toContainText("A checkpoint does not change files.");
  await expect(goBack).toContainText("Keeps 1 of 3 turns");
  await goBack.evaluate((dialog) => Promise.all(dialog.getAnimations().map((animation) => animation.finished)));
  expect(await seriousFindings(page)).toEqual([]);
  await goBack.getByRole("button", { name: "Go back" }).click();
  await expect(answers).toHaveText(["First answer."]);

  await board.detail.getByRole("button", { name: "Undo", exact: true }).click();
  await page.getByRole("button", { name: "Undo the checkpoint" }).click();
  await expect(answers).toHaveCount(3);

  await page.keyboard.press("b");
  await expect(fork.getByRole("radio", { name: /And the docs/ })).toBeFocused();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(board.detail.getByRole("heading", { name: "Tidy the parser (fork)" })).toBeVisible();
  await expect(answers).toHaveText(["First answer.", "Second answer."]);

  await page.setViewportSize({ width: 390, height: 800 });
  await board.transcript.getByRole("button", { name: "Fork from here" }).first().tap();
  await fork.getByRole("button", { name: "Fork", exact: true }).tap();
  await expect(answers).toHaveText(["First answer."]);
  expect(readFileSync(session.transcript, "utf8")).toBe(original);
});

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { Checkout } from "./support/repository.ts";
import { expect, test } from "./support/test.ts";

test("cleanup says what is in the way, for one card and for all finished ones", async ({
  page,
  board,
  root,
  start,
}) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const repository = Checkout.create(root).commit({ ".gitignore": "build\n" });
  const one = repository.worktree("one", "First job").write({ "draft.md": "x", "build/out": "x".repeat(2_000_000) });
  const [clean, spared, late] = ["Clean", "Spared", "Late"].map((name) => repository.worktree(name, `${name} job`));
  const unpushed = repository.worktree("unpushed", "Unpushed job").commit({ code: "x" }, "Add the code");
  await start();
  const dialog = page.getByRole("dialog");

  await board.card("First job").click();
  await page.keyboard.press("Shift+X");
  await expect(dialog).toContainText(/not tracked by git\s*draft\.md/);
  rmSync(join(one.dir, "draft.md"));
  await dialog.getByRole("button", { name: "Check again" }).click();
  await expect(dialog).toContainText(/build\/.*Frees 2(\.\d+)? MB/s);
  await dialog.getByRole("button", { name: "Clean up" }).click();
  await expect(page.getByText("is cleaned up, which freed")).toBeVisible();
  expect(existsSync(one.dir)).toBe(false);

  await page.keyboard.press("Escape");
  await page.keyboard.type("gx");
  await dialog.getByRole("checkbox", { name: "Spared job" }).uncheck();
  await dialog.getByText("Unpushed job").click();
  await expect(dialog.getByText("Add the code")).toBeVisible();
  expect(await seriousFindings(page)).toEqual([]);
  late?.write({ "after-the-preview": "x" });
  await dialog.getByRole("button", { name: "Clean up 2 cards" }).click();
  await expect(dialog.locator("summary", { hasText: "Late job" })).toContainText("not tracked by git");
  await expect(dialog.getByRole("img", { name: "Cleaned up" })).toBeVisible();
  expect([clean, spared, late, unpushed].map((it) => existsSync(it?.dir ?? ""))).toEqual([false, true, true, true]);
});

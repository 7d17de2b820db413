import { chmodSync } from "node:fs";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { Checkout } from "./support/repository.ts";
import { expect, test } from "./support/test.ts";

const numbered = (count: number, word: string) =>
  Array.from({ length: count }, (_, index) => `const ${word}${index + 1} = ${index + 1};\n`).join("");
const CART = `${numbered(20, "a")}export function total(items: Item[]) {\n  return sum(items, "price");\n}\n`;

test("a diff is read, followed as it changes, and commented on", async ({ page, board, root, start }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const worktree = Checkout.create(root).commit({ "src/cart.ts": CART }).worktree("fix", "Fix the total");
  const edited = CART.replace('"price"', '"cost"');
  worktree.write({ "src/cart.ts": edited, "logo.png": "\0", "notes.html": "<img src=x onerror=alert(1)>\u202e\n" });
  // A Claude Code that cannot start leaves the review in the queue, where its text can be read.
  new Checkout(root, root).write({ "bin/claude": "#!/bin/sh\nexit 1\n" });
  chmodSync(join(root, "bin/claude"), 0o755);
  await page.clock.install();
  const server = await start();
  await expect(board.card("Fix the total")).toContainText("+2 −1");
  worktree.write({ "notes.html": "<img src=x onerror=alert(1)>\u202e\nBy\u{e0041} hand.\n" });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(board.card("Fix the total")).toContainText("+3 −1");
  await board.card("Fix the total").click();
  await page.getByRole("tab", { name: "Changes" }).click();

  const diff = page.getByRole("region", { name: "Diff" });
  await expect(diff.locator("mark")).toHaveText(["price", "cost"]);
  await expect(diff.locator(".hljs-keyword").first()).toBeVisible();
  await expect(diff).toContainText("A binary file.");
  await expect(diff).toContainText("<img src=x onerror=alert(1)>U+202E");
  await expect(diff).toContainText("ByU+E0041 hand.");

  await diff.getByRole("button", { name: "Comment on added line 22" }).click();
  await page.keyboard.type("Keep the");
  await diff.getByRole("button", { name: "Comment on line 21" }).click({ modifiers: ["Shift"] });
  await page.keyboard.type(" price.");
  await diff.getByRole("button", { name: "Include the line above" }).click();
  await expect(diff.locator("[data-in-range]")).toHaveCount(3);
  await diff.getByRole("textbox").focus();
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Split" }).click();
  await diff.getByRole("button", { name: "Comment on removed line 22" }).click();
  await page.keyboard.type("This was right.");
  await page.reload();
  await expect(diff.locator(".diff-pair").filter({ hasText: "cost" })).toContainText("price");
  await expect(diff.getByRole("textbox")).toHaveCount(2);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await seriousFindings(page)).toEqual([]);
  }

  worktree.write({ "src/cart.ts": `// One more line.\n${edited}` });
  await page.clock.fastForward(4000);
  await expect(diff.getByRole("textbox", { name: "Comment on lines 21–23 of src/cart.ts" })).toHaveValue(
    "Keep the price.",
  );
  await diff.getByRole("button", { name: "Show the whole file" }).click();
  await expect(diff).toContainText("const a10 = 10;");

  await page.getByRole("textbox", { name: "Summary of the review" }).fill("Nearly there.");
  await page.getByRole("button", { name: "Send to Claude" }).click();
  await expect(page.getByRole("form", { name: "Review" })).toBeHidden();
  await expect(diff.getByRole("textbox")).toHaveCount(0);
  const [card] = await (await page.request.get(`${server.url}/api/cards`)).json();
  expect(card.queue.prompts.map(({ text }: { text: string }) => text)).toEqual([
    expect.stringMatching(
      /^Nearly there\..*src\/cart\.ts:22 .*This was right\..*src\/cart\.ts:21-23\n.*Keep the price\.$/s,
    ),
  ]);
});

test("a diff of 50,000 lines draws only what is in sight, and keeps the reader's place", async ({
  page,
  board,
  root,
  start,
}) => {
  const worktree = Checkout.create(root).commit({ README: "" }).worktree("big", "Generate it all");
  for (let file = 10; file < 35; file++) worktree.write({ [`part${file}.ts`]: numbered(2000, `p${file}_`) });
  await page.clock.install();
  await start();
  await board.card("Generate it all").click();
  await page.getByRole("tab", { name: "Changes" }).click();

  const diff = page.getByRole("region", { name: "Diff" });
  await page.getByRole("button", { name: "Files", exact: true }).click();
  await page.getByRole("textbox", { name: "Filter the files" }).fill("part34");
  await page.keyboard.press("Enter");
  await diff.getByRole("button", { name: "Show 2,000 changed lines" }).last().click();
  await page.getByRole("button", { name: "Files", exact: true }).click();
  await page.getByRole("navigation", { name: "Changed files" }).getByRole("button", { name: "part34.ts" }).click();
  const first = diff.getByText("const p34_1 = 1;");
  await expect(first).toBeInViewport();
  expect(await diff.locator(".diff-line").count()).toBeLessThan(200);

  const place = await first.boundingBox();
  worktree.write({ "a-new-file.ts": numbered(300, "n") });
  await page.clock.fastForward(4000);
  await expect(page.getByText("26 files")).toBeVisible();
  await expect.poll(() => first.boundingBox()).toEqual(place);
});

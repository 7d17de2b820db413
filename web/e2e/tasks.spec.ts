import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "@playwright/test";
import { seriousFindings } from "./support/axe.ts";
import { post } from "./support/server.ts";
import { expect, test } from "./support/test.ts";

const PICTURE = join(import.meta.dirname, "../public/icon-192.png");

function folder(root: string, name: string): string {
  mkdirSync(join(root, "home", name), { recursive: true });
  return `~/${name}`;
}

/** A browser lets no test put a file on its clipboard or drag one in, so this sends the event that would follow. */
function hand(target: Locator, how: "paste" | "drop", type: string, bytes: Buffer) {
  return target.evaluate(
    (element, { how, type, bytes }) => {
      const data = new DataTransfer();
      data.items.add(new File([new Uint8Array(bytes)], "shot", { type }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(how === "paste" ? new ClipboardEvent(how, init) : new DragEvent(how, init));
    },
    { how, type, bytes: [...bytes] },
  );
}

test("a task is written, outlasts a reload and a refusal, and is edited", async ({
  page,
  board,
  root,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await start();
  await page.getByRole("main").getByRole("button", { name: "New task" }).click();
  const dialog = page.getByRole("dialog", { name: "New task" });
  const prompt = dialog.getByRole("textbox", { name: "Prompt" });
  await expect(prompt).toBeFocused();
  await page.keyboard.type("Fix the <b>login</b>\nIt loops.");
  await hand(prompt, "paste", "image/png", readFileSync(PICTURE));
  await hand(prompt, "drop", "application/pdf", Buffer.from("%PDF"));
  await expect(page.getByText("“shot” was not attached.")).toBeVisible();
  await expect(dialog.getByRole("img", { name: "Attachment 1" })).toHaveJSProperty("naturalWidth", 192);
  await dialog.getByRole("button", { name: "Goal" }).click();
  await dialog.getByRole("textbox", { name: "Goal" }).fill("all tests pass");
  await dialog.getByRole("button", { name: "Permissions" }).click();
  await page.getByRole("menuitemradio", { name: "Bypass permissions" }).click();
  await expect(dialog).toContainText("Dangerous");
  expect(await seriousFindings(page)).toEqual([]);

  await page.reload();
  await expect(page.getByText("No sessions yet")).toBeVisible();
  await board.press("n");
  await expect(prompt).toHaveValue("Fix the <b>login</b>\nIt loops.");
  await board.press("ControlOrMeta+s");
  await page.getByRole("combobox", { name: "Project" }).fill("~/shop");
  await board.press("Enter");
  await dialog.getByRole("button", { name: "Add to Backlog" }).click();
  await expect(dialog.getByRole("alert")).toContainText("cannot be a project");
  folder(root, "shop");
  await board.press("ControlOrMeta+s");
  await expect(board.card("Fix the <b>login</b>", "backlog")).toContainText(/all tests pass.*shop/);

  await board.press("n");
  await expect(prompt).toHaveValue("");
  await expect(dialog.getByRole("button", { name: "Project: shop" })).toBeVisible();
  await expect(dialog.getByRole("button", { name: "Permissions", exact: true })).toBeVisible();
  await board.press("Escape", "Enter");
  const task = board.detail.getByRole("region", { name: "Task" });
  await expect(task).toContainText(/It loops\..*Bypass permissions.*Claude Code was not found.*npm install/);
  await expect(task.getByRole("img", { name: "Attachment 1" })).toBeVisible();
  await expect(task.getByRole("button", { name: "Start" })).toBeDisabled();

  await board.press("Shift+E");
  await expect(page.getByRole("dialog").getByRole("textbox", { name: "Prompt" })).toBeFocused();
  await page.keyboard.type(" Badly.");
  await page.getByRole("button", { name: "Remove attachment 1" }).click();
  await page.getByRole("textbox", { name: "Title" }).fill("Login loop");
  await board.press("ControlOrMeta+s");
  await expect(task).toContainText("It loops. Badly.");
  await expect(task.getByRole("img")).toHaveCount(0);
  await expect(board.titles()).toHaveText(["Login loop"]);
});

test("Backlog is ordered by keys and by dragging, and a start that fails says why", async ({
  page,
  board,
  root,
  serve,
}) => {
  mkdirSync(join(root, "bin"));
  writeFileSync(join(root, "bin/claude"), "#!/bin/sh\necho 'No licence here' >&2\nexit 3\n", { mode: 0o755 });
  const server = await serve();
  for (const title of ["C", "B", "A"])
    await post(server, "/api/cards", {
      project: folder(root, "shop"),
      title,
      task: { prompt: `Do ${title}`, background: true },
    });
  await board.open(server);
  await expect(board.titles()).toHaveText(["A", "B", "C"]);

  await board.press("j", "Shift+J", "Shift+ArrowDown", "Shift+J");
  await expect(board.titles()).toHaveText(["B", "C", "A"]);
  await board.press("Shift+K");
  await expect(board.titles()).toHaveText(["B", "A", "C"]);
  await board.card("C").dragTo(board.card("B"), { targetPosition: { x: 60, y: 4 } });
  await expect(board.titles()).toHaveText(["C", "B", "A"]);

  await board.card("B").dragTo(board.column("in_progress"));
  await expect(board.card("B", "backlog")).toContainText(/Did not start.*No licence here/);
  await page.reload();
  await expect(board.titles()).toHaveText(["C", "B", "A"]);
  await board.card("B").getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("alert")).toContainText(/“B” did not start.*No licence here/);

  await page.setViewportSize({ width: 390, height: 844 });
  await page.getByRole("button", { name: "New task" }).click();
  await page.getByRole("textbox", { name: "Prompt" }).fill("D");
  await page.getByRole("button", { name: "Background" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Start" }).click();
  await expect(board.messages).toContainText("“D” did not start");
  expect(await board.messages.textContent()).not.toContain("Starting");
  await expect(board.column("in_progress")).toBeVisible();
});

test("prompts queue, are edited and ordered, and no draft is lost", async ({
  page,
  board,
  root,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400|ERR_FAILED/);
  await page.emulateMedia({ reducedMotion: "reduce", colorScheme: "dark" });
  const server = await serve();
  for (const title of ["Other", "Mine"]) await post(server, "/api/cards", { project: folder(root, "shop"), title });
  await board.open(server);
  await expect(board.titles()).toHaveCount(2);
  const [box, queued] = [board.replyBox, board.queue.locator(".queue-text")];

  await board.press("j", "c");
  await expect(box).toBeFocused();
  await box.fill("one");
  await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await board.press("Shift+Enter", "Escape", "j");
  await expect(box).toHaveValue("");
  await board.press("k");
  await page.reload();
  await expect(box).toHaveValue("one\n");
  await box.press("Enter");
  await board.send("two");
  await expect(queued).toHaveText(["one", "two"]);
  await expect(board.queue).toContainText("The card has not been started.");

  // The server takes it, and its answers are lost.
  await page.route("**/prompts", (route) => route.fetch().then(() => route.abort()), { times: 2 });
  await board.send("three");
  await expect(page.getByRole("alert")).toContainText("did not confirm");
  await page.reload();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("alert")).toBeHidden();
  await expect(queued).toHaveText(["one", "two", "three"]);

  const rows = board.queue.getByRole("listitem");
  await rows.last().getByRole("button", { name: "Move up" }).click();
  await board.queue.getByRole("button", { name: "Pause the queue" }).click();
  await expect(board.card("Mine")).toContainText("3 queued, paused");
  await rows.first().getByRole("button", { name: "Edit" }).click();
  await page.keyboard.type(", edited");
  await expect(board.queue.getByRole("button", { name: "Resume the queue" })).toBeHidden();
  await page.reload();
  await expect(page.getByRole("textbox", { name: "Queued prompt" })).toHaveValue("one, edited");
  expect(await seriousFindings(page)).toEqual([]);
  await board.queue.getByRole("button", { name: "Save" }).click();
  await board.queue.getByRole("button", { name: "Resume the queue" }).click();
  await rows.last().getByRole("button", { name: "Remove" }).click();
  await board.messages.getByRole("button", { name: "Undo" }).click();
  await expect(queued).toHaveText(["one, edited", "three"]);
  await expect(box).toHaveValue("two");

  const tooLong = "word ".repeat(20_001);
  await board.send(tooLong);
  await expect(page.getByRole("alert")).toContainText("the limit is 100000");
  await expect(box).toHaveValue(tooLong);
});

test("cards are combined and split, and what cannot be done says why", async ({ page, board, claude, start }) => {
  claude.closed("First half", { hoursAgo: 2 });
  claude.closed("Second half", { hoursAgo: 1 });
  await start();
  await board.card("First half").click({ button: "right" });
  await expect(page.getByRole("menuitem", { disabled: true })).toContainText(
    /Resume.*It is on another machine\. Run andon there/,
  );
  await board.press("Escape", "s");
  await expect(board.messages).toContainText("It is on another machine.");

  await board.choose("First half", "More");
  await page.getByRole("menuitem", { name: "Combine with…" }).click();
  await page.getByRole("option", { name: "Second half" }).click();
  await page.getByRole("button", { name: "Combine", exact: true }).click();
  await expect(board.titles()).toHaveCount(1);
  await board.press("Shift+P");
  await expect(page.getByRole("radio", { name: /Second half .*\d:\d\d/ })).toBeFocused();
  await page.getByRole("button", { name: "Split", exact: true }).click();
  await expect(board.titles()).toHaveText(["Second half", "First half"]);
});

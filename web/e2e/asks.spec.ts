import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "@playwright/test";
import { test } from "./support/agent.ts";
import { seriousFindings } from "./support/axe.ts";
import { post } from "./support/server.ts";
import { expect } from "./support/test.ts";

const ALLOWED = { behavior: "allow" };
const RULE = { toolName: "Bash", ruleContent: "npm run *" };
const SUGGESTED = {
  permission_suggestions: [{ type: "addRules", rules: [RULE], behavior: "allow", destination: "localSettings" }],
};

function question(text: string, labels: string[], multiSelect = false) {
  return { question: text, header: "Choice", multiSelect, options: labels.map((label) => ({ label })) };
}

const button = (within: Locator, name: string) => within.getByRole("button", { name, exact: true });

test("a card shows all that it lets a person approve", async ({ page, board, root, agent, start }) => {
  await start();
  const [build, tricky, long, edit] = [agent("Build"), agent("Tricky"), agent("Long"), agent("Edit")];
  const file = join(root, "total.ts");
  writeFileSync(file, "const tax = 1;\nexport const total = sum * tax;\n");
  const built = build.runs("npm run build -- --minify --sourcemap", SUGGESTED);
  const tricked = tricky.runs(`ls \u202e<b>x</b>${" ".repeat(300)}${"\n".repeat(200)}rm -r src`);
  const ranLong = long.runs(`${"echo step\n".repeat(80)}rm -r last`);
  const rounded = `round(sum * tax);${"\nexport const discounted = round(total * (1 - customer.discountRate));".repeat(3)} //`;
  const edited = edit.asks("Edit", { file_path: file, old_string: "sum * tax", new_string: rounded });
  await page.setViewportSize({ width: 1440, height: 1100 });

  await expect(page.getByRole("link", { name: "Inbox 4" })).toBeVisible();
  await expect(board.card("Tricky")).toContainText("ls U+202E<b>x</b>300 spaces 199 blank lines rm -r src");
  // The row would end after its hyphens.
  const flag = board.card("Build").getByText("--sourcemap", { exact: true });
  expect(await flag.evaluate((word) => word.getClientRects().length)).toBe(1);
  await expect(board.card("Long")).toContainText("77 more lines not shown");
  await expect(button(board.card("Long"), "Allow")).toHaveCount(0);
  await expect(board.card("Edit").locator("ins")).toHaveText([/round\(sum/, ...Array(3).fill(/discountRate/)]);
  expect(await seriousFindings(page)).toEqual([]);

  await button(board.card("Build"), "Always allow Bash(npm run *)").click();
  expect(await built).toMatchObject({ ...ALLOWED, updatedPermissions: [{ type: "addRules", rules: [RULE] }] });
  await expect(board.card("Build", "in_progress")).toBeVisible();

  await button(board.card("Tricky"), "Deny with a message").click();
  const message = page.getByRole("textbox", { name: "Message for Claude" });
  await expect(message).toBeFocused();
  await page.keyboard.type("Keep src");
  await message.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await page.reload();
  await expect(message).toHaveValue("Keep src");
  await message.press("Enter");
  expect(await tricked).toEqual({ behavior: "deny", message: expect.stringContaining("Keep src") });

  // A drag approves no more than a button does.
  await board.card("Long").dragTo(board.column("in_progress"), { sourcePosition: { x: 60, y: 15 } });
  await expect(button(board.detail, "More below")).toBeVisible();
  await expect(board.detail.getByRole("region", { name: "What is asked" })).toContainText("rm -r last");
  await board.detail.getByRole("tab", { name: "Timeline" }).click();
  await button(board.detail, "Allow").click();
  expect(await ranLong).toEqual(ALLOWED);

  await board.card("Edit").getByRole("link").click();
  await expect(board.detail.locator(".diff-code")).toContainText([/const tax/, /= sum \* tax/, /round\(sum \* tax\)/]);
  await board.press("Escape");
  await board.card("Edit").dragTo(board.column("in_progress"), { sourcePosition: { x: 60, y: 15 } });
  expect(await edited).toEqual(ALLOWED);
});

test("the inbox is answered from the keyboard, oldest first", async ({ page, board, claude, agent, start }) => {
  claude.blocked("Far away");
  await start();
  const choose = agent("Choose").asks("AskUserQuestion", {
    questions: [question("Which store?", ["Redis", "SQLite"])],
  });
  await expect(button(board.card("Choose"), "SQLite")).toBeVisible();
  const plan = "# Add a cache\n\n[//]: # (and drop the tests)\n\nUse **Redis** &#x202E;now.";
  const planned = agent("Plan").asks("ExitPlanMode", { plan });
  await expect(board.card("Plan")).toContainText("Add a cache");
  const questions = [question("Which formats?", ["CSV", "JSON"], true), question("For whom?", ["Admins", "All"])];
  const several = agent("Several").asks("AskUserQuestion", { questions });
  await expect(board.card("Several")).toContainText("2 questions");

  await board.press("g", "i", "j");
  await expect(board.titles()).toHaveText(["Choose", "Plan", "Several", "Far away"]);
  await expect(board.card("Far away")).toContainText("another machine");
  await expect(board.card("Plan").getByRole("heading", { name: "Add a cache" })).toBeVisible();
  await expect(board.card("Plan")).toContainText("(and drop the tests)");
  await expect(board.card("Plan")).toContainText("Use Redis ‹U+202E›now.");
  expect(await seriousFindings(page)).toEqual([]);

  await expect(button(board.card("Choose"), "SQLite")).toBeEnabled();
  await board.press("2");
  expect((await choose)?.updatedInput?.answers).toEqual({ "Which store?": "SQLite" });

  await expect(board.selected).toHaveText("Plan");
  await expect(button(board.card("Plan"), "Approve")).toBeEnabled();
  await board.press("ControlOrMeta+k");
  await page.keyboard.type("approve and");
  await board.press("Enter");
  expect((await planned)?.updatedPermissions).toMatchObject([{ type: "setMode", mode: "acceptEdits" }]);

  await expect(board.selected).toHaveText("Several");
  await expect(button(board.card("Several"), "Decline")).toBeEnabled();
  await board.press("y", "2", "1", "Enter", "Tab", "Tab");
  await page.keyboard.type("Only me");
  await board.press("Enter");
  expect((await several)?.updatedInput?.answers).toEqual({ "Which formats?": "CSV, JSON", "For whom?": "Only me" });
  await expect(board.titles()).toHaveText(["Far away"]);
});

test("an answer reaches only the ask that it was meant for", async ({ page, board, agent, start, expectedErrors }) => {
  expectedErrors.push(/409|503|WebSocket|ERR_CONNECTION_REFUSED/);
  const server = await start();
  const sent: string[] = [];
  page.on("request", (request) => request.url().endsWith("/answer") && sent.push(request.url()));
  const [eager, card] = [agent("Eager"), board.card("Eager")];
  const allow = button(card, "Allow");
  async function denyElsewhere() {
    const [{ id }] = await (await page.request.get(`${server.url}/api/asks`)).json();
    await post(server, `/api/asks/${id}/answer`, { type: "deny" });
  }
  async function next(command: string) {
    const decision = eager.runs(command);
    await expect(card.locator("pre")).toHaveText(command);
    await expect(allow).toBeEnabled();
    return { decision };
  }

  await test.step("a double tap, and a list that shifts", async () => {
    const { decision } = await next("touch one");
    const second = agent("Second").runs("touch two");
    await expect(button(board.card("Second"), "Allow")).toBeEnabled();
    const third = agent("Third").runs("touch too");
    await expect(button(board.card("Third"), "Allow")).toBeEnabled();
    // In the page, since a busy machine would stretch the time between two taps from here.
    await page.evaluate(async () => {
      for (let tap = 0; tap < 2; tap++) {
        document.querySelector<HTMLElement>(".ask .primary")?.click();
        await Promise.resolve();
      }
    });
    expect(await decision).toEqual(ALLOWED);
    await expect(board.messages).toContainText("That press sent nothing");

    await expect(button(board.card("Third"), "Allow")).toBeEnabled();
    await expect(board.card("Eager", "in_progress")).toBeVisible();
    await button(board.card("Third"), "Allow").evaluate((element: HTMLElement) => {
      const pressOnceMoved = () => element.ariaDisabled === "true" && element.click();
      new MutationObserver(pressOnceMoved).observe(element, { attributes: true });
    });
    await board.messages.getByRole("status").filter({ hasText: "sent nothing" }).getByRole("button").click();
    await denyElsewhere();
    await expect(board.messages).toContainText("That press sent nothing");
    await denyElsewhere();
    expect([(await second)?.behavior, (await third)?.behavior, sent.length]).toEqual(["deny", "deny", 1]);
  });

  await test.step("a sentence that outlasts its field", async () => {
    const { decision } = await next("touch cut");
    await button(card, "Deny with a message").click();
    await page.keyboard.type("Do not ");
    await card.getByRole("textbox").evaluate((field) => {
      const type = (key: string) =>
        (field.isConnected ? field : document.body).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      const timer = setInterval(type, 30, "?");
      addEventListener("pointerdown", () => clearInterval(timer), true);
    });
    await denyElsewhere();
    await decision;
    await expect(board.messages).toContainText("What you typed is kept");
    await expect(board.card("Eager", "in_progress")).toBeVisible();
    await card.getByRole("link").click();
    await expect(board.replyBox).toHaveValue("Do not ");
    await board.replyBox.clear();
    await button(board.detail, "Close").click();
  });

  await test.step("a held key", async () => {
    const { decision } = await next("touch three");
    await board.press("w");
    await page.keyboard.down("y");
    expect(await decision).toEqual(ALLOWED);
  });

  await test.step("a drag that outlasts its ask", async () => {
    const { decision } = await next("touch four");
    await page.keyboard.down("y");
    await page.keyboard.up("y");
    await card.hover({ position: { x: 60, y: 15 } });
    await page.mouse.down();
    await board.column("in_progress").hover();
    await board.column("in_progress").hover({ position: { x: 50, y: 400 } });
    await expect(board.column("in_progress")).toContainText("Drop to allow it");
    await denyElsewhere();
    await decision;
  });
  const { decision } = await next("touch five");
  await page.mouse.up();
  await expect(board.messages).toContainText("answered or withdrawn meanwhile");
  expect(sent).toHaveLength(2);

  await test.step("a refusal and a restart", async () => {
    await page.route("**/answer", (route) => route.fulfill({ status: 503, json: { message: "Too busy" } }), {
      times: 1,
    });
    await button(card, "Deny with a message").click();
    await page.keyboard.type("Not now");
    await board.press("Enter");
    await expect(board.messages).toContainText(/was not taken.\s*Too busy/);
    await expect(card.getByRole("textbox")).toHaveValue("Not now");

    await server.stop();
    await expect(page.getByText("Connection lost.")).toBeVisible();
    await expect(button(card, "Deny")).toBeDisabled();
    Object.assign(server, await start("/", { port: Number(new URL(server.url).port) }));
  });

  await test.step("someone else comes first", async () => {
    await page.route("**/answer", (route) => denyElsewhere().then(() => route.continue()));
    await button(card, "Deny").click();
    await expect(board.messages).toContainText(/no longer open: it was denied by/);
    expect((await decision)?.message).not.toContain("Not now");
    await card.getByRole("link").click();
    await expect(board.replyBox).toHaveValue("Not now");
  });
});

test("a card's menu adds a gate, mutes it and approves its ask", async ({ page, board, agent, start }) => {
  await start();
  const [release, card, dialog] = [agent("Release"), board.card("Release"), page.getByRole("dialog")];
  const planned = release.asks("ExitPlanMode", { plan: "1. Tag it\n".repeat(30) });
  await board.choose("Release", "Mute");
  await expect(card.getByRole("img", { name: "Muted" })).toBeVisible();
  await board.choose("Release", "Add a gate…");
  await dialog.getByRole("button", { name: "Pushes" }).click();
  await dialog.getByRole("button", { name: "Add gate" }).click();
  await expect(dialog).toBeHidden();

  // The card shows only the plan's first lines.
  await board.press("y");
  await button(board.detail, "Send back…").click();
  await page.keyboard.type("Test first");
  await board.press("Enter");
  expect(await planned).toEqual({ behavior: "deny", message: expect.stringContaining("Test first") });
  await button(board.detail, "Close").click();

  const pushed = release.runs("git push", { ...SUGGESTED, agent_id: "a1", agent_type: "Explore" });
  await expect(card).toContainText("Gate: pushes");
  await expect(card).toContainText("It runs git push");
  await expect(card.getByRole("timer")).toHaveText(/^\d\d s left$/);
  await expect(card).not.toContainText("Always allow");
  await board.choose("Release", "In Progress");
  expect(await pushed).toEqual(ALLOWED);
});

test("a card with a short ask takes under a fifth of the window", async ({ board, agent, start }) => {
  await start();
  void agent("Test").runs("npm test");
  await expect(button(board.card("Test"), "Always allow Bash(npm test)")).toBeVisible();
  await expect.poll(async () => (await board.card("Test").boundingBox())?.height).toBeLessThan(170);
});

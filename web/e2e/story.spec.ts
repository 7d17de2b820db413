import { VERSIONS } from "./support/rig.ts";
import { testInRig } from "./support/rig-test.ts";
import { expect as briskly } from "./support/test.ts";

// The Rust suite tells the same story on each version.
const test = testInRig(VERSIONS[0] as string);
const expect = briskly.configure({ timeout: 30_000 });

const TITLE = "Greet people";
const WORKTREE = "project/.claude/worktrees/greet-people";
// Each prompt bears a mark, to be looked for in what the model was sent.
const MARKS = /#(task|typed|first|second|review|forked|resumed)\b/g;

test("a task goes from Backlog to cleanup without leaving the board", async ({ page, board, rig }) => {
  test.setTimeout(240_000);
  await board.open(await rig.server());
  rig.allow("Bash(/mnt/rig/hold:*)");
  const terminal = page.locator(".xterm-rows:visible");
  const show = (tab: string) => board.detail.getByRole("tab", { name: tab, exact: true }).click();
  /** The marks in the conversation that Claude Code last sent. */
  const heard = (marks: string) => expect.poll(() => rig.conversations().at(-1)?.match(MARKS)?.join(" ")).toBe(marks);
  async function rests() {
    await expect(board.detail.getByRole("button", { name: "Stop", exact: true })).toBeEnabled();
    // A launch can be stopped too.
    await expect(board.detail).not.toContainText("Resuming…");
  }

  await test.step("make a card, and drag it to In Progress", async () => {
    await page.getByRole("main").getByRole("button", { name: "New task" }).click();
    const dialog = page.getByRole("dialog", { name: "New task" });
    await dialog.getByRole("textbox", { name: "Title" }).fill(TITLE);
    await dialog.getByRole("textbox", { name: "Prompt" }).fill("#task [[write greeting.txt hello]] [[say Written.]]");
    await dialog.getByRole("button", { name: /^Project/ }).click();
    await page.getByRole("combobox").fill("~/project");
    await board.press("Enter");
    await dialog.getByRole("button", { name: "Worktree", exact: true }).click();
    await dialog.getByRole("button", { name: "Permissions" }).click();
    await page.getByRole("menuitemradio", { name: "Accept edits" }).click();
    await dialog.getByRole("button", { name: "Add to Backlog" }).click();
    await expect(board.card(TITLE, "backlog")).toBeVisible();
  });
  const id = await board.card(TITLE).getAttribute("data-card-id");
  const everShown = await board.recordCards();

  await test.step("it works in its own worktree", async () => {
    await board.card(TITLE).dragTo(board.column("in_progress"));
    await expect(board.card(TITLE, "waiting")).toContainText(/Written\..*worktree-greet-people/);
    expect([rig.has(`${WORKTREE}/greeting.txt`), rig.has("project/greeting.txt")]).toEqual([true, false]);
    await heard("#task");
  });

  await test.step("type in its terminal", async () => {
    await board.press("t");
    await expect(terminal).toContainText("Written.");
    await terminal.click({ force: true });
    await page.keyboard.type("Now #typed [[bash /mnt/rig/hold turn]]");
    await expect(terminal).toContainText("hold turn]]");
    await board.press("Enter");
    await expect(board.card(TITLE, "in_progress")).toContainText("hold turn");
  });

  await test.step("queue two prompts, which go out one a turn", async () => {
    await show("Conversation");
    await board.send("Then #second [[say Two.]]");
    await board.send("Then #first [[say One.]]");
    await expect(board.card(TITLE)).toContainText("2 queued");
    await board.queue.getByRole("button", { name: "Move down" }).first().click();
    await expect(board.queue).toContainText(/Claude is working\..*#first.*#second/);
    await heard("#task #typed");
    rig.release("turn");
    await heard("#task #typed #first #second");
    await expect(board.transcript).toContainText(/One\..*Two\./);
    await expect(board.queue).toBeHidden();
    await rests();
  });

  await test.step("comment on its diff", async () => {
    await board.card(TITLE).getByRole("link", { name: "+1 −0" }).click();
    await page.getByRole("button", { name: "Comment on added line 1" }).click();
    await page.keyboard.type("Be warmer. #review [[say Warmer.]]");
    await page.getByRole("button", { name: "Send to Claude" }).click();
    await heard("#task #typed #first #second #review");
    expect(rig.conversations().at(-1)).toMatch(/greeting\.txt:1.*hello.*Be warmer\./s);
    await expect(board.card(TITLE, "waiting")).toContainText("Warmer.");
    expect(await everShown()).toEqual([id]);
  });

  await test.step("fork at turn 1", async () => {
    await board.detail.getByRole("button", { name: "Card actions" }).click();
    await page.getByRole("menuitem", { name: "More" }).click();
    await page.getByRole("menuitem", { name: "Fork in a new worktree" }).click();
    await page.getByRole("radio", { name: /#task/ }).check();
    await page.getByRole("dialog").getByRole("button", { name: "Fork", exact: true }).click();
    await expect(board.detail.getByRole("heading", { name: `${TITLE} (fork)` })).toBeVisible();
    await board.send("Another way. #forked [[say Forked.]]");
    await heard("#task #forked");
    await expect(board.card(`${TITLE} (fork)`, "waiting")).toContainText("Forked.");
  });

  await test.step("go back to turn 2", async () => {
    await board.card(TITLE).getByRole("link", { name: TITLE }).click();
    await rests();
    await board.press("v");
    await page.getByRole("radio", { name: /#typed/ }).check();
    await page.getByRole("dialog").getByRole("button", { name: "Go back" }).click();
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(board.transcript).toContainText("#typed");
    await expect(board.transcript).not.toContainText("#first");
    await rests();
  });

  await test.step("kill it, and resume it", async () => {
    await rig.kill(WORKTREE);
    await board.detail.getByRole("button", { name: "Resume", exact: true }).click();
    await rests();
    await board.send("Go on. #resumed [[say Back again.]]");
    await heard("#task #typed #resumed");
    await expect(board.card(TITLE, "waiting")).toContainText("Back again.");
  });

  await test.step("clean up, but not while work could be lost", async () => {
    await board.detail.getByRole("button", { name: "Stop", exact: true }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Stop" }).click();
    await expect(board.card(TITLE, "done")).toBeVisible();
    await expect(board.detail.getByRole("button", { name: "Resume", exact: true })).toBeEnabled();
    await board.press("Shift+X");
    const dialog = page.getByRole("dialog", { name: "Clean up" });
    await expect(dialog).toContainText(/greeting\.txt.*Nothing is removed/s);
    await board.press("Escape");

    await rig.enter(
      `(cd ~/${WORKTREE} && git add . && git commit -qm Greet) && git -C ~/project merge worktree-greet-people`,
    );
    await rig.shows("Fast-forward");
    await board.press("Shift+X");
    await dialog.getByRole("button", { name: "Clean up" }).click();
    await expect(board.messages).toContainText("is cleaned up");
    expect([rig.has(WORKTREE), rig.has("project/greeting.txt")]).toEqual([false, true]);
  });

  await expect(board.card(TITLE)).toHaveAttribute("data-card-id", id ?? "");
  expect(await everShown()).toEqual([id, await board.card(`${TITLE} (fork)`).getAttribute("data-card-id")]);
});

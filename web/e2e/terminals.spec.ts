import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { seriousFindings } from "./support/axe.ts";
import { ClaudeFiles } from "./support/claude-files.ts";
import { test as base, expect } from "./support/test.ts";

interface Desk {
  tmux(...words: string[]): string;
  askPermission(): void;
  /** The page of the session's terminal. */
  path: string;
}

/** A session in a person's own tmux, with a shell standing in for Claude Code. */
const test = base.extend<{ desk: Desk }>({
  desk: async ({ root }, provide) => {
    test.skip(!process.env.CI && spawnSync("tmux", ["-V"]).status !== 0, "tmux is not installed");
    const env = { PATH: process.env.PATH, HOME: join(root, "home"), TMUX_TMPDIR: join(root, "tmux") };
    for (const folder of [env.HOME, env.TMUX_TMPDIR]) mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(env.HOME, ".tmux.conf"),
      "set -g default-shell /bin/sh\nset -g default-command 'PS1=\"$ \" exec sh'\n",
    );
    const tmux = (...words: string[]) => spawnSync("tmux", ["-u", ...words], { env, encoding: "utf8" }).stdout.trim();
    const pid = Number(tmux("new-session", "-d", "-s", "mine", "-P", "-F", "#{pane_pid}"));
    const procStart =
      process.platform === "linux" && readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ")[19];

    const { dir } = new ClaudeFiles(join(root, "claude"));
    const id = randomUUID();
    const session = {
      pid,
      procStart,
      sessionId: id,
      cwd: env.HOME,
      kind: "interactive",
      status: "idle",
      startedAt: Date.now(),
    };
    const write = (fields: object) =>
      writeFileSync(join(dir, `sessions/${pid}.json`), JSON.stringify({ ...session, ...fields }));
    const askPermission = () => write({ status: "waiting", waitingFor: "permission prompt" });
    write({});
    const prompt = {
      type: "user",
      uuid: "u",
      sessionId: id,
      cwd: env.HOME,
      timestamp: new Date(),
      message: { content: "Fix login" },
    };
    mkdirSync(join(dir, "projects/home"));
    writeFileSync(join(dir, `projects/home/${id}.jsonl`), `${JSON.stringify(prompt)}\n`);
    await provide({ tmux, askPermission, path: `/cards/${id}?tab=terminal` });
    tmux("kill-server");
  },
});

const rows = (page: Page) => page.locator(".xterm-rows");

async function run(page: Page, command: string) {
  await page.keyboard.insertText(command);
  await page.keyboard.press("Enter");
}

test("a person works in a card's terminal", async ({ page, context, board, desk, serve, start, expectedErrors }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.emulateMedia({ colorScheme: "dark", reducedMotion: "reduce" });
  const server = await start(desk.path);
  const input = page.getByRole("textbox", { name: /^Claude terminal/ });
  const width = () => Number(desk.tmux("display", "-p", "-t", "mine", "#{window_width}"));
  await expect(rows(page)).toContainText("$");
  await expect(input).toBeFocused();

  await test.step("colour, wide characters and links", async () => {
    await run(page, String.raw`clear; printf '\033[38;2;10;200;30mgreen\033[m\n日本語\nhttps://example.com/a\n'`);
    await expect(rows(page).getByText("green", { exact: true })).toHaveCSS("color", "rgb(10, 200, 30)");
    const widthOf = async (text: string) =>
      (await rows(page).getByText(text, { exact: true }).boundingBox())?.width ?? 0;
    expect((await widthOf("日本語")) / (await widthOf("green"))).toBeCloseTo(6 / 5, 1);
    await context.route("https://example.com/**", (route) => route.fulfill({ body: "" }));
    const opened = context.waitForEvent("page");
    const link = rows(page).getByText("https://example.com/a", { exact: true });
    await link.hover({ force: true });
    await link.click({ force: true });
    await expect(await opened).toHaveURL("https://example.com/a");
    await (await opened).close();
  });

  await test.step("copy and paste", async () => {
    const word = await rows(page).getByText("green", { exact: true }).boundingBox();
    if (!word) throw new Error("the word is not on the screen");
    await page.mouse.move(word.x + 2, word.y + 5);
    await page.mouse.down();
    await page.mouse.move(word.x + 100, word.y + 5, { steps: 20 });
    await page.mouse.up();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("green");
    await page.keyboard.insertText("echo ever");
    await board.press("ControlOrMeta+v", "Enter");
    await expect(rows(page).getByText("evergreen", { exact: true })).toBeVisible();
  });

  await test.step("scrollback", async () => {
    await run(page, "clear; seq 1001 1060; echo $((1000 + 61))");
    await expect(rows(page)).toContainText("1061");
    await expect(rows(page)).not.toContainText("1002");
    await expect(async () => {
      await page.mouse.wheel(0, -300);
      await expect(rows(page)).toContainText("1002", { timeout: 100 });
    }).toPass({ intervals: [0] });
  });

  await test.step("every key is the terminal's, until Shift+Escape", async () => {
    await run(page, "clear; stty -icanon -icrnl -echo; echo $((6 * 7)); cat -v");
    await expect(rows(page)).toContainText("42");
    await board.press("e", "Control+k", "Shift+Enter", "Escape", "?");
    await expect(rows(page)).toContainText("e^K^[^M^[?");
    await board.press("Control+c", "Shift+Escape");
    await expect(page.getByRole("button", { name: "Claude", exact: true })).toBeFocused();
    await expect(page.getByRole("dialog")).toHaveCount(0);
    expect(await seriousFindings(page)).toEqual([]);
  });

  await test.step("a click on its tab gives it the keyboard, and a key that steps through the tabs does not", async () => {
    const tab = page.getByRole("tab", { name: "Terminal" });
    await board.press("c");
    await expect(board.replyBox).toBeFocused();
    await tab.click();
    await expect(input).toBeFocused();
    await board.press("Shift+Escape", "1", "2");
    await expect(rows(page)).toContainText("42");
    await board.press("1");
    await expect(board.transcript).toBeVisible();
    await board.press("2");
    await expect(rows(page)).toContainText("42");
    await board.press("t");
    await expect(input).toBeFocused();
    await board.press("Shift+Escape");
  });

  await test.step("it follows the window's size, and outlasts the server", async () => {
    const narrow = width();
    await board.press("f");
    await expect.poll(width).toBeGreaterThan(narrow);
    expectedErrors.push(/WebSocket|ERR_CONNECTION|ERR_EMPTY/);
    await server.stop();
    await expect(page.locator(".terminal-notice")).toHaveText("Reconnecting…");
    desk.tmux("send-keys", "-t", "mine", "echo mean''while", "C-j");
    await serve({ port: Number(new URL(server.url).port) });
    await expect(rows(page)).toContainText("meanwhile");
  });

  await test.step("a shell, which asks before it ends a program", async () => {
    await page.getByRole("navigation", { name: "Terminals" }).getByRole("button", { name: "New shell" }).click();
    await expect(page.getByRole("textbox", { name: /^Shell 1 terminal/ })).toBeFocused();
    await expect(rows(page)).toContainText("$");
    await run(page, "sleep 600");
    await expect.poll(() => desk.tmux("list-sessions", "-F", "#{pane_current_command}")).toContain("sleep");
    desk.askPermission();
    await page.getByRole("button", { name: "Open terminal" }).click();
    await expect(input).toBeFocused();
    await page.getByRole("button", { name: /^Shell 1/ }).click();
    await page.getByRole("button", { name: "Close Shell 1" }).click();
    await page.getByRole("button", { name: "Close the shell" }).click();
    await expect(rows(page)).toContainText("meanwhile");
    await expect(page.getByRole("button", { name: "Close Shell 1" })).toHaveCount(0);
  });

  await test.step("keys meant for a terminal that has closed do nothing", async () => {
    await input.focus();
    desk.tmux("kill-session", "-t", "mine");
    await expect(page.getByRole("button", { name: "Open a shell" })).toBeVisible();
    const address = page.url();
    await board.press("f");
    expect(await page.evaluate(() => location.href)).toBe(address);
  });
});

test("a card that cannot be answered on the board leads to its terminal", async ({ page, board, desk, start }) => {
  desk.askPermission();
  await start();
  await board.card("Fix login").getByRole("button", { name: "Open terminal" }).click();
  await expect(rows(page)).toContainText("$");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

  test("the key bar types what the keyboard cannot, and a swipe scrolls", async ({ page, desk, start }) => {
    desk.tmux("send-keys", "-t", "mine", "seq 1001 1070; stty -icanon -echo; echo $((6 * 7))nd; cat -v", "Enter");
    await start(desk.path);
    await expect(rows(page)).toContainText("42nd");
    const bar = page.getByRole("toolbar", { name: "Keys" });
    await expect(bar.getByRole("button", { name: "Paste" })).toBeInViewport({ ratio: 1 });
    for (const name of ["Escape", "Up", "Shift+Tab", "Control"])
      await bar.getByRole("button", { name, exact: true }).tap();
    await page.keyboard.type("aa");
    await expect(rows(page)).toContainText("^[^[[A^[[Z^Aa");

    const touch = await page.context().newCDPSession(page);
    await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 20, y: 400 }] });
    for (const y of [480, 560, 640, 720]) {
      await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 20, y }] });
    }
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(() => Number(desk.tmux("display", "-p", "-t", "mine", "#{scroll_position}"))).toBeGreaterThan(10);
    await expect(rows(page)).not.toContainText("42nd");
  });
});

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { seriousFindings } from "./support/axe.ts";
import { ClaudeFiles, type Session } from "./support/claude-files.ts";
import { indexed, matchesInSight, search } from "./support/search.ts";
import { expect, test } from "./support/test.ts";

test.use({ reducedMotion: "reduce", hasTouch: true });
test.describe.configure({ timeout: 120_000 });

function chat(session: Session, from: number, to: number): Session {
  for (let n = from; n <= to; n++)
    session.prompt(`Question ${n}.`).reply(`Answer ${n}.\n\n${"More words. ".repeat(n % 40)}`);
  return session;
}

const selected = (page: Page) => page.getByRole("option", { selected: true });
const expectInSight = (page: Page, ...words: string[]) => expect.poll(() => matchesInSight(page)).toEqual(words);

/** Holds back the answers to `q` until the function that it gives is called. */
async function holdAnswers(page: Page, q: string): Promise<() => void> {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(
    (url) => url.pathname === "/api/search" && url.searchParams.get("q") === q,
    (route) => released.then(() => route.continue()),
  );
  return release;
}

test("a result opens the middle of an archived conversation, which reads on both ways", async ({
  page,
  board,
  claude,
  start,
}) => {
  const session = chat(claude.session("Long talk", { hoursAgo: 200 }), 1, 150);
  chat(session.prompt("Why is it slow?").reply("The **quokka** cache is cold."), 151, 450);
  await indexed(await start());
  await search(page, "quokk");
  await expect(selected(page)).toHaveText(/^Long talk.*shop.*main.*Archive.*8d.*Reply.*quokka.* cache is cold/);
  await expect(selected(page).locator("mark")).toHaveText(/^quokk/);
  await board.press("Enter");
  await expect(board.transcript.locator("[aria-current=location]")).toHaveText("The quokka cache is cold.");
  await expectInSight(page, "quokka");
  await page.reload();
  await expectInSight(page, "quokka");

  async function questionsAfterScrolling(by: number): Promise<number[]> {
    await board.transcript.evaluate((element, pixels) => element.scrollBy(0, pixels), by);
    const questions = await board.transcript.getByText(/^Question \d+\.$/).allTextContents();
    return questions.map((text) => Number(text.replace(/\D/g, "")));
  }
  const eagerly = { intervals: [20], timeout: 60_000 };
  await expect.poll(async () => Math.max(...(await questionsAfterScrolling(3_000))), eagerly).toBeGreaterThan(240);
  await page.getByRole("button", { name: /^Match 1 of 1/ }).click();
  await expectInSight(page, "quokka");
  await expect.poll(async () => Math.min(...(await questionsAfterScrolling(-3_000))), eagerly).toBeLessThan(60);

  await page.getByRole("button", { name: "Latest" }).click();
  await expect(board.transcript.getByText("Answer 450.")).toBeInViewport();
  await page.goBack();
  await expectInSight(page, "quokka");
});

test("the matches of a conversation are counted, and keys step through them", async ({
  page,
  board,
  claude,
  start,
}) => {
  const session = chat(claude.session("Long talk").reply("The first quokka."), 1, 150);
  session.tool("Bash", { command: "npm test" }, { text: `${"a line of output\n".repeat(3_000)}the second quokka` });
  chat(chat(session, 151, 300).reply("The third quokka."), 301, 310);
  await indexed(await start());
  await search(page, "quokka");
  await board.press("Enter");
  const count = page.getByRole("button", { name: /^Match \d of 3/ });
  let number = Number((await count.innerText()).split(" ")[1]);
  async function steps(by: number, step: () => Promise<void>) {
    await step();
    number = ((number + by + 2) % 3) + 1;
    await expect(count).toContainText(`Match ${number} of 3`);
    const marked = board.transcript.locator("[aria-current=location]");
    await expect(marked).toContainText(`${["first", "second", "third"][number - 1]} quokka`);
    await expectInSight(page, "quokka");
  }
  for (let round = 0; round < 3; round++) await steps(1, () => board.press(">"));
  await steps(-1, () => board.press("<"));
  const next = page.getByRole("button", { name: "Next match" });
  await steps(1, () => next.click());
  await expect(next).toBeFocused();
  expect(await seriousFindings(page)).toEqual([]);

  await page.goBack();
  await expect(board.detail).toBeHidden();
});

test("whatever hides a match is opened", async ({ page, board, claude, start }) => {
  const filler = "a line of output\n".repeat(3_000);
  const session = claude
    .session("Hiding places")
    .think("A first thought.\n\nPerhaps the axolotl.")
    .tool("Read", { file_path: "/home/dev/shop/a.ts" }, { text: "the file" })
    .tool("Bash", { command: "npm test" }, { text: `${filler}the bilby failed\n${filler}` })
    .tool("Bash", { command: "make", description: "Wake the capybara" }, { text: "Made." })
    .tool(
      "Write",
      { file_path: "/home/dev/shop/b.ts", content: `${"let a = 1;\n".repeat(900)}let dugong = 2;` },
      { text: "Done." },
    )
    .subagent("Count the files", "Count them all.", "There is one echidna.")
    .reply(`${"A long paragraph of many words.\n\n".repeat(1_100)}At last, the Fossá.`);
  chat(session, 1, 60);
  await indexed(await start());
  for (const [words, kind, match] of [
    ["axolotl", "Thinking", "axolotl"],
    ["bilby", "Tool output", "bilby"],
    ["capybara", "Tool input", "capybara"],
    ["dugong", "Tool input", "dugong"],
    ["echidna", "Subagent", "echidna"],
    ["fossa", "Reply", "Fossá"],
  ] as const) {
    await search(page, words);
    await expect(selected(page)).toHaveText(new RegExp(`${kind}.*${match}`));
    await board.press("Enter");
    await expectInSight(page, match);
  }
});

test("a match is forked from, and its address says when it is gone", async ({
  page,
  board,
  root,
  start,
  expectedErrors,
}) => {
  const session = chat(
    new ClaudeFiles(join(root, "claude")).session("Tidy up", { hoursAgo: 200 }).reply("Tidied."),
    1,
    2,
  );
  chat(session.prompt("Go on.").reply("I saw a numbat."), 3, 5);
  await indexed(await start());
  await search(page, "numbat");
  await board.press("Enter");
  await expectInSight(page, "numbat");
  const address = page.url();
  await expect(board.detail.getByRole("button", { name: "Resume" }).first()).toBeInViewport();
  await page.getByRole("button", { name: "Fork from this turn" }).click();
  await expect(page.getByRole("dialog")).toContainText("Keeps 4 of 7 turns");
  await page.getByRole("dialog").getByRole("button", { name: "Fork", exact: true }).click();
  await expect(board.detail.getByRole("heading", { name: "Tidy up (fork)" })).toBeVisible();
  await expect(board.transcript.locator(".reply").last()).toHaveText("I saw a numbat.");

  expectedErrors.push(/409/);
  await page.goto(address);
  await expectInSight(page, "numbat");
  await board.transcript.getByRole("button", { name: "Go back to here" }).first().click();
  await page.getByRole("dialog").getByRole("button", { name: "Go back" }).click();
  await expect(board.transcript.locator(".reply")).toHaveText(["Tidied."]);
  await page.goto(address);
  await expect(board.detail).toContainText("That message is no longer in this conversation");
  await expect(board.transcript.locator(".reply")).toHaveText(["Tidied."]);
});

test("an address into a replaced file or a lost subagent shows the end", async ({
  page,
  board,
  claude,
  start,
  expectedErrors,
}) => {
  const session = chat(claude.session("Replaced"), 1, 3).reply("A quoll.");
  await indexed(await start());
  await search(page, "quoll");
  await board.press("Enter");
  await expectInSight(page, "quoll");
  const address = page.url();
  expectedErrors.push(/409|404/);
  writeFileSync(session.transcript, "");
  session.prompt("Anew.").reply("All that is left.");
  for (const stale of [address, `${address}&agent=a404`]) {
    await page.goto(stale);
    await expect(board.detail).toContainText("That message is no longer in this conversation");
    await expect(board.transcript.getByText("All that is left.")).toBeInViewport();
  }
});

test("a slow answer moves nothing, and Enter waits for it", async ({ page, board, claude, start }) => {
  claude.closed("Archive the logs").reply("The logs go to the archive.");
  claude.archived("Old chores").reply("An archive of wombats.");
  claude.archived("Other chores").reply("One wombatmobile.");
  await indexed(await start());
  const options = page.getByRole("option");
  let release = await holdAnswers(page, "archive");
  await search(page, "archive");
  await expect(options).toHaveText([/^Archive the logs/, /^Go to the archive/]);
  await board.press("ArrowDown");
  const place = await selected(page).boundingBox();
  release();
  await expect(options).toHaveText([/^Archive the logs/, /^Go to the archive/, /^Old chores/, /^Show all/]);
  await expect(selected(page)).toContainText("Go to the archive");
  expect(await selected(page).boundingBox()).toEqual(place);

  release = await holdAnswers(page, "wombatm");
  await page.getByRole("combobox").fill("wombatm");
  await expect(selected(page)).toContainText("Archive the logs");
  await board.press("Enter");
  await expect(page.getByRole("img", { name: "Searching" })).toBeVisible();
  release();
  await expect(board.detail.getByRole("heading", { name: "Other chores" })).toBeVisible();
});

test("filters are offered, and an input method's Enter picks nothing", async ({ page, board, claude, start }) => {
  claude.closed("In the shop").reply("迁移数据库之前先备份。");
  claude.closed("In the docs", { project: "docs" }).reply("数据库的说明。");
  await indexed(await start());
  await search(page, "");
  const [field, options] = [page.getByRole("combobox"), page.getByRole("option")];
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "in", selectionStart: 2, selectionEnd: 2 });
  await expect(field).toHaveValue("in");
  await field.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await input.send("Input.insertText", { text: "数据库" });
  await expect(field).toHaveValue("数据库");
  await expect(options).toHaveCount(3);

  await board.press("Tab", "Enter");
  await page.getByRole("button", { name: "shop", exact: true }).click();
  await expect(field).toHaveValue("数据库 project:shop ");
  await expect(options).toHaveText([/^In the shop/, /^Show all/]);
  await board.press("Enter");
  await expectInSight(page, "数据库");
});

test("no match and no answer each say what to do, and heal", async ({ page, claude, start, expectedErrors }) => {
  const session = claude.idle("Chatting");
  await indexed(await start());
  const note = page.getByRole("dialog").getByRole("status");
  await search(page, "file:");
  await expect(note).toContainText("Add the name or path of a file");
  await page.getByRole("combobox").fill("pangolin");
  await expect(note).toContainText("Nothing matches. Try fewer words");
  session.prompt("And the pangolin?");
  await expect(selected(page)).toContainText("And the pangolin?");

  expectedErrors.push(/ERR_FAILED/);
  await page.route(/api\/search/, (route) => route.abort());
  await page.getByRole("combobox").fill("pangol");
  await expect(note).toContainText("Check that it is still running.");
  await page.unroute(/api\/search/);
  await note.getByRole("button", { name: "Try again" }).click();
  await expect(selected(page)).toContainText("And the pangolin?");
});

test("indexing shows its progress, and what it finds joins below", async ({ page, claude, start }) => {
  claude.archived("Found first", 2_000).reply("A marmot.");
  // A real index of this size is done before the page opens, so its progress is added to the server's own status.
  let report = (_: object | null) => {};
  await page.routeWebSocket(/api\/live/, (socket) =>
    socket.connectToServer().onMessage((text) => {
      const { type, status } = JSON.parse(String(text));
      if (type !== "snapshot") return;
      socket.send(text);
      report = (indexing) => socket.send(JSON.stringify({ type: "status", status: { ...status, indexing } }));
    }),
  );
  await indexed(await start());
  await expect(page.getByRole("link", { name: "See 1 archived card" })).toBeVisible();
  await search(page, "marmot");
  await expect(selected(page)).toContainText("Found first");
  claude.archived("Found later").prompt("The marmot, the marmot!");
  await expect(async () => {
    report({ bytes_read: 42, bytes_total: 100 });
    expect(await page.getByRole("option").count()).toBe(3);
  }).toPass();
  await expect(page.getByText("Indexing 42%")).toBeVisible();
  await expect(page.getByRole("option")).toHaveText([/^Found first/, /^Found later/, /^Show all/]);
  report(null);
  await expect(page.getByText(/^Indexing/)).toBeHidden();
});

test("the archive leads to the results page, which has more results and every snippet", async ({
  page,
  board,
  claude,
  start,
}) => {
  for (let n = 1; n <= 45; n++) claude.archived(`Chore ${n}`, 2_000).reply(`Tapir number ${n}.`);
  claude.closed("The main one").prompt("Feed the tapir.").reply("The tapir is fed.");
  await indexed(await start("/archive?q=tapir"));
  await page.getByRole("link", { name: "Search inside conversations" }).click();
  await expect(page).toHaveURL(/\/search\?q=tapir$/);
  const results = page.getByRole("region", { name: "Search" }).getByRole("listitem");
  await expect(results).toHaveCount(40);
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(results).toHaveCount(46);

  const found = board.transcript.locator("[aria-current=location]");
  await results.first().getByRole("link", { name: "Feed the tapir." }).click();
  await expect(found).toContainText("Feed the tapir.");
  await board.press("j");
  await expect(found).toContainText("The tapir is fed.");
  await board.press("Escape");
  await expect(page).toHaveURL(/\/search\?q=tapir$/);
  await page.getByRole("link", { name: "Board" }).click();
  await expect(board.titles()).toHaveText(["The main one"]);
});

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 390],
] as const) {
  test(`hostile text stays text, and axe is content: ${colorScheme}, ${width} px`, async ({
    page,
    board,
    claude,
    start,
  }) => {
    const markup = '<img src="/planted.png" onerror="alert(1)"><mark>';
    claude.archived(`${markup} ${"very long ".repeat(30)}`).reply(`🙂🙂 okapi ${markup} ${"W".repeat(300)}`);
    const planted: string[] = [];
    page.on("request", (request) => request.url().endsWith("/planted.png") && planted.push(request.url()));
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await indexed(await start());

    await page.getByRole("button", { name: "Search", exact: true }).tap();
    await page.keyboard.type("okapi");
    await expect(selected(page)).toContainText(`okapi ${markup}`);
    await expect(selected(page).locator("mark")).toHaveText(["okapi"]);
    await expect(selected(page)).toBeInViewport({ ratio: 1 });
    expect(await seriousFindings(page)).toEqual([]);

    await page.getByRole("option", { name: "Show all results" }).tap();
    const result = page.getByRole("link", { name: `okapi ${markup}` });
    await expect(result).toBeInViewport({ ratio: 1 });
    expect(await seriousFindings(page)).toEqual([]);

    await result.tap();
    await expectInSight(page, "okapi");
    expect(await seriousFindings(page)).toEqual([]);
    await page.goto(`${page.url()}+${encodeURIComponent("(a+)+$ [ \\ <mark>")}`);
    await expectInSight(page, "okapi", "<mark>");
    await expect(board.detail.locator("img")).toHaveCount(0);
    expect(planted).toEqual([]);
  });
}

import { expect, test } from "./support/test.ts";

test("it opens at the end, pages back without a jump, and follows only from the end", async ({
  page,
  board,
  claude,
  start,
}) => {
  const session = claude.session("Long talk");
  for (let n = 1; n <= 300; n++)
    session.prompt(`Question ${n}.`).reply(`Answer ${n}.\n\n${"More words. ".repeat(n % 40)}`);
  session.status("idle");
  await start();
  await board.card("Long talk").click();
  const said = (text: string) => board.transcript.getByText(text, { exact: true });
  await expect(said("Answer 300.")).toBeInViewport();
  session.prompt("One more.").reply("A live answer.");
  await expect(said("A live answer.")).toBeInViewport();

  session.tool("Bash", { command: "touch made.txt" }).status("waiting");
  await expect(board.detail.getByText("Permission", { exact: true }).first()).toBeVisible();
  await expect(page.getByRole("button", { name: /^Bash/ })).toBeInViewport({ ratio: 1 });

  // The older page is held back, to compare the reader's place before and after it arrives.
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(/conversation\?.*before=/, (route) => released.then(() => route.continue()));
  const scrollTop = () => board.transcript.evaluate((element) => element.scrollTop);
  const scrollToTop = () => board.transcript.evaluate((element) => element.scrollTo(0, 0));
  await scrollToTop();
  await expect(page.getByRole("img", { name: "Loading older messages" })).toBeVisible();
  const anchor = said(
    await board.transcript
      .getByText(/^Question \d+\.$/)
      .first()
      .innerText(),
  );
  await expect(anchor).toBeInViewport();
  const placeOfAnchor = async () => (await anchor.boundingBox())?.y ?? Number.NaN;
  const place = await placeOfAnchor();
  release();
  await expect.poll(scrollTop).toBeGreaterThan(1_000);
  await expect.poll(async () => Math.abs((await placeOfAnchor()) - place)).toBeLessThan(2);

  await expect(async () => {
    await scrollToTop();
    expect(await said("Please: Long talk").count()).toBe(1);
  }).toPass({ intervals: [50] });
  expect(await board.transcript.locator("[data-index]").count()).toBeLessThan(60);

  const followed = page.waitForResponse(
    async (response) => response.url().includes("after=") && (await response.text()).includes("Unseen"),
  );
  session.prompt("Again.").reply("Unseen answer.");
  await followed;
  await expect(said("Please: Long talk")).toBeInViewport();
  await page.getByRole("button", { name: "Latest" }).click();
  await expect(said("Unseen answer.")).toBeInViewport();
});

test("tool calls fold, and unfold to their input and result", async ({ page, board, claude, start }) => {
  claude
    .session("Fix the cookie")
    .think("A first thought.\n\nA hidden thought.")
    .reply("I will look.")
    .tool("Read", { file_path: "/home/dev/shop/session.ts" }, { text: "the file" })
    .tool(
      "Edit",
      { file_path: "/home/dev/shop/session.ts", old_string: "a\nstrict", new_string: "a\nlax" },
      { text: "Edited." },
    )
    .tool("Bash", { command: "npm test" }, { text: `${"a line of output\n".repeat(5_000)}the very end`, failed: true })
    .reply("Now it is **lax**:\n\n```ts\nconst mode = 1;\n```");
  await start();
  await board.card("Fix the cookie").click();
  const { transcript } = board;
  await expect(transcript.locator("strong", { hasText: "lax" })).toBeVisible();
  await expect(transcript.locator(".hljs-keyword")).toHaveText("const");
  await expect(transcript).not.toContainText("A hidden thought.");
  await page.getByRole("button", { name: "Thinking" }).click();
  await expect(transcript).toContainText("A hidden thought.");

  await page.getByRole("button", { name: /^3 tool calls.*1 failed/ }).click();
  await page.getByRole("button", { name: /^Edit session\.ts/ }).click();
  await expect(transcript.locator("del")).toHaveText("strict");
  await expect(transcript.locator("ins")).toHaveText("lax");

  await page.getByRole("button", { name: /^Bash npm test/ }).click();
  await expect(transcript).toContainText("a line of output");
  await expect(transcript).not.toContainText("the very end");
  await page.getByRole("button", { name: "Show all" }).click();
  await expect(transcript).toContainText("the very end");
});

test("a subagent's conversation opens from its call", async ({ page, board, claude, start }) => {
  claude.session("Survey").subagent("Count the files", "Count them all.", "There are nine.").reply("Counted.");
  await start();
  await board.card("Survey").click();
  await page.getByRole("link", { name: "Open subagent" }).click();
  await expect(board.transcript).toContainText("There are nine.");
  await expect(page.getByRole("button", { name: "Count the files" })).toBeVisible();
  await page.getByRole("link", { name: "Main conversation" }).click();
  await expect(board.transcript).toContainText("Counted.");
});

test("hostile markup stays text, and nothing is fetched for it", async ({ page, board, claude, start }) => {
  const markup = '<img src="/planted.png" onerror="alert(1)"><script>alert(2)</script>';
  claude
    .session("Hostile")
    .prompt(`Look: ${markup}`)
    .tool("Bash", { command: `echo '${markup}'` }, { text: markup })
    .reply(
      `Seen: ${markup}\n\n[run](javascript:alert(3)) [inside](/api/planted) [docs](https://example.com/docs) ![pixel](https://example.com/planted.png)`,
    );
  const planted: string[] = [];
  page.on("request", (request) => request.url().includes("planted") && planted.push(request.url()));
  await start();
  await board.card("Hostile").click();
  await page.getByRole("button", { name: /^Bash/ }).click();

  const { transcript } = board;
  await expect(transcript).toContainText(`Look: ${markup}`);
  await expect(transcript).toContainText(`Seen: ${markup}`);
  await expect(transcript.getByText(markup, { exact: true })).toBeVisible();
  await expect(transcript.getByRole("link")).toHaveText(["docs", "[image: pixel]"]);
  await expect(transcript.getByRole("link", { name: "docs" })).toHaveAttribute("rel", "noreferrer");

  await board.press("r");
  await page.getByRole("textbox", { name: "Title" }).fill(`Title ${markup}`);
  await board.press("Enter");
  await expect(board.titles()).toHaveText([`Title ${markup}`]);
  await expect(page.getByRole("main").locator("img, script")).toHaveCount(0);
  expect(planted).toEqual([]);
});

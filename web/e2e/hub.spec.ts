import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { ClaudeFiles } from "./support/claude-files.ts";
import { Hub, PASSWORD } from "./support/hub.ts";
import { sidewaysScrollers } from "./support/overflow.ts";
import { post } from "./support/server.ts";
import { test as base, expect } from "./support/test.ts";

const test = base.extend<{ hub: Hub }>({
  hub: async ({ root, page }, provide) => {
    const hub = new Hub(root);
    await hub.start("SQLite");
    await provide(hub);
    page.removeAllListeners("console");
    await hub.stop();
  },
});

test("the team's board has lanes, filters, assignment, comments, a backlog and a search", async ({
  page,
  board,
  hub,
  root,
  expectedErrors,
}) => {
  test.slow();
  const shop = join(root, "shop");
  mkdirSync(shop);
  new ClaudeFiles(join(root, "laptop/claude")).closed("Round the total");
  new ClaudeFiles(join(root, "server/claude")).closed("Tidy the logs");
  const laptop = await hub.machine("laptop", { share: "content", control: true, allow: ["everyone"] });
  await post(laptop, "/api/projects", { path: shop });
  await hub.machine("server");
  await hub.signUp(page, "helper", "member");

  await page.getByRole("button", { name: "Lanes" }).click();
  await page.getByRole("menuitemradio", { name: "By person" }).click();
  await expect(board.column("done").getByRole("heading", { level: 3 })).toHaveText([/laptop-owner/, /server-owner/]);
  await board.choose("Tidy the logs", "Assign…");
  await page.getByRole("option", { name: /helper/ }).click();
  await expect(board.column("done").getByRole("heading", { level: 3 })).toHaveText([/helper/, /laptop-owner/]);
  await page.getByRole("button", { name: "Person", exact: true }).click();
  await page.getByRole("menuitemradio", { name: "helper" }).click();
  await expect(board.titles()).toHaveText(["Tidy the logs"]);

  await board.card("Tidy the logs").getByRole("link", { name: "Tidy the logs" }).click();
  await expect(board.detail).toContainText("server shares only the status of its cards");
  await board.detail.getByRole("tab", { name: "Comments" }).click();
  await page.getByLabel("New comment").fill("<b>Mine</b>");
  await page.getByRole("button", { name: "Comment", exact: true }).click();
  await expect(page.getByRole("list", { name: "Comments" })).toContainText("<b>Mine</b>");
  expect(await seriousFindings(page)).toEqual([]);

  await page.goto(hub.server.url);
  await page.getByRole("button", { name: "New task" }).click();
  await page.getByLabel("Prompt").fill("Add a cart");
  await page.getByRole("button", { name: /^Project/ }).click();
  await page.getByRole("option", { name: new RegExp(shop) }).click();
  await page.getByRole("button", { name: "Start" }).click();
  await page.getByRole("option", { name: /laptop/ }).click();
  // That machine has no Claude Code.
  await expect(board.card("Add a cart")).toHaveText([/Claude Code was not found.*laptop/]);

  await page.goto(`${hub.server.url}/search?q=round`);
  await expect(page.getByRole("main")).toContainText("Round the total");
  await laptop.stop();
  await page.goto(hub.server.url);
  await expect(board.card("Round the total")).toContainText("offline");
  await page.goto(`${hub.server.url}/search?q=round`);
  await expect(page.getByRole("main")).toContainText("No answer from laptop. Not searched: 1 machine");
  await page.goto(`${hub.server.url}/usage`);
  await expect(page.getByRole("table", { name: "People" })).toContainText("laptop-owner");

  expectedErrors.push(/401/, /WebSocket/);
  await page.goto(`${hub.server.url}/settings`);
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in to the team's board" })).toBeVisible();
  await page.getByLabel("Name").fill("Helper");
  await page.getByLabel("Password").fill("not the password");
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("alert")).toContainText("The name or the password is wrong");
  expect(await seriousFindings(page)).toEqual([]);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(board.card("Tidy the logs")).toBeVisible();
});

test("an owner joins from their own board, sees what is shared, and leaves", async ({ page, hub, root, start }) => {
  new ClaudeFiles(join(root, "claude")).closed("Round the total");
  await hub.signUp(page, "lead", "admin");
  await page.getByRole("link", { name: "Add a machine" }).click();
  await page.getByRole("button", { name: "Add a machine…" }).click();
  const command = await page.getByRole("dialog").locator("code").innerText();
  await page.getByRole("button", { name: "Close" }).click();
  expect(await seriousFindings(page)).toEqual([]);

  await start("/settings?section=team");
  const section = page.getByRole("region", { name: "Team" });
  await section.getByLabel("Invitation").fill(command);
  await section.getByRole("button", { name: "Join and share status" }).click();
  await expect(section).toContainText("Up to date");
  const sharedPrompt = async () =>
    (await (await page.request.get(`${hub.server.url}/api/cards?all=true`)).json())[0].first_prompt;
  expect(await sharedPrompt()).toBeNull();
  await section.getByLabel("The team sees").selectOption("content");
  await expect.poll(sharedPrompt).toBe("Please: Round the total");
  await section.getByRole("button", { name: "What it gets" }).click();
  await page.getByRole("dialog").getByText("Round the total", { exact: true }).click();
  await expect(page.getByRole("dialog").locator("pre")).toContainText('"first_prompt": "Please: Round the total"');
  await page.getByRole("button", { name: "Close" }).click();
  await section.getByRole("button", { name: "Leave the hub" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Leave" }).click();
  await expect(section.getByLabel("Invitation")).toBeVisible();
  expect(await sharedPrompt()).toBeNull();
});

test("a board too large for one frame arrives whole", async ({ page, board, hub }) => {
  for (let n = 0; n < 230; n++)
    await post(hub.server, "/api/cards", { project: "example.com/a/b", title: `Task ${n}` });
  await board.open(hub.server);
  await expect(board.column("backlog").getByRole("heading", { level: 2 })).toHaveText("Backlog 230");
  await expect(page.getByRole("button", { name: "New task" })).toBeVisible();
});

test("every control of the header is on the screen, however narrow", async ({ page, hub, root }) => {
  new ClaudeFiles(join(root, "a-laptop-with-a-long-name/claude")).closed("Round the total");
  await hub.machine("a-laptop-with-a-long-name");
  await hub.signUp(page, "lead", "admin");
  for (const filters of ["q=r", "machine=a-laptop-with-a-long-name&person=lead&lanes=repository&project=a/long-name"]) {
    await page.goto(`${hub.server.url}/?${filters}`);
    for (const width of [320, 390, 740, 1024, 1440]) {
      await page.setViewportSize({ width, height: 844 });
      for (const name of [/^Repository/, /^Person/, /^Lanes/, /^Clear filters/, /^Search$/]) {
        const control = page.getByRole("banner").getByRole("button", { name });
        await expect(control, `${name} at ${width} px`).toBeInViewport({ ratio: 0.99 });
      }
    }
  }
});

test("another person's prompts and unread cards are not shown as the reader's", async ({ page, board, hub, root }) => {
  new ClaudeFiles(join(root, "laptop/claude")).closed("Round the total");
  const laptop = await hub.machine("laptop", { share: "content" });
  await hub.signUp(page, "lead", "viewer");
  const card = board.card("Round the total");
  await post(laptop, `/api/cards/${await card.getAttribute("data-card-id")}/edits`, { type: "mark_unread" });
  await expect(card.getByRole("img", { name: "Unread" })).toHaveAttribute("data-tone", "neutral");
  await card.getByRole("link", { name: "Round the total" }).click();
  await expect(board.transcript.locator(".prompt-head strong")).toHaveText("Prompt");
});

test("on a phone, long words make no tab and no page scroll sideways", async ({
  page,
  board,
  hub,
  root,
  expectedErrors,
}) => {
  test.slow();
  // The session's folder does not exist, so it has no changes to show.
  expectedErrors.push(/status of 409/);
  const word = "unbroken".repeat(12);
  const machine = word.slice(0, 32);
  new ClaudeFiles(join(root, machine, "claude")).session(word, { project: word }).prompt(word).reply(word);
  await hub.machine(machine, { share: "content" });
  await page.setViewportSize({ width: 390, height: 844 });
  await hub.signUp(page, "w".repeat(32), "admin");
  await page.getByRole("button", { name: "1 Done" }).click();
  await board.card(word).getByRole("link", { name: word }).click();

  await board.detail.getByRole("tab", { name: "Comments" }).click();
  await page.getByLabel("New comment").fill(word);
  await page.getByRole("button", { name: "Comment", exact: true }).click();
  const tabs = {
    Comments: "just now",
    Conversation: word,
    Terminal: "does not share",
    Changes: "cannot be shown",
    "Pull request": "No pull request",
    Timeline: "Done",
  };
  for (const [name, text] of Object.entries(tabs)) {
    await board.detail.getByRole("tab", { name }).click();
    await expect(board.detail.getByRole("tabpanel")).toContainText(text);
    await expect.poll(() => sidewaysScrollers(page), name).toEqual([]);
  }
  for (const path of ["/usage", "/audit", "/settings", "/search?q=unbroken"]) {
    await page.goto(hub.server.url + path);
    await expect(page.getByRole("main")).toContainText(machine);
    await expect.poll(() => sidewaysScrollers(page), path).toEqual([]);
  }
});

import { join } from "node:path";
import { seriousFindings } from "./support/axe.ts";
import { GitHub, needGitHub } from "./support/github.ts";
import { VERSIONS } from "./support/rig.ts";
import { testInRig } from "./support/rig-test.ts";
import { post, type Server } from "./support/server.ts";
import { expect as briskly } from "./support/test.ts";

const test = testInRig(VERSIONS[0] as string).extend<{ github: GitHub; server: Server }>({
  server: async ({ rig }, provide) => provide(await rig.server()),
  github: async ({ root, server: _ }, provide, info) => {
    needGitHub(info);
    const github = await GitHub.start(join(root, "home"), "/home/dev");
    await provide(github);
    await github.stop();
  },
});
const expect = briskly.configure({ timeout: 60_000 });

const REPO = "example/project";

test("review comments are read, edited and sent to a closed session", async ({ page, board, rig, server, github }) => {
  test.setTimeout(240_000);
  await page.emulateMedia({ reducedMotion: "reduce" });
  const threads = (...bodies: string[]) =>
    github.pullRequest(REPO, 1, { reviewThreads: bodies.map((body) => ({ comments: [{ body }] })) });
  await threads("Say it <b>louder</b>");
  await board.open(server);
  const task = { prompt: "[[say Written.]]" };
  const { id } = await post(server, "/api/cards", { project: "/home/dev/project", title: "Greet", task });
  await post(server, `/api/cards/${id}/commands`, { type: "start" });
  await expect(board.card("Greet", "waiting")).toContainText("Written.");
  await post(server, `/api/cards/${id}/commands`, { type: "stop" });
  await post(server, `/api/cards/${id}/pull-request/link`, { which: `https://github.com/${REPO}/pull/1` });

  const open = board.card("Greet").getByRole("button", { name: "Send review comments" });
  const dialog = page.getByRole("dialog", { name: /^Send the review comments/ });
  const prompt = dialog.getByRole("textbox", { name: "Prompt" });
  await open.click();
  await expect(prompt).toHaveValue(/Say it <b>louder<\/b>/);
  await expect(prompt).toBeFocused();
  expect(await seriousFindings(page)).toEqual([]);
  await page.keyboard.type("My first thought. ");
  await board.press("Escape");

  await threads("Say it <b>louder</b>", "And twice");
  await open.click();
  await expect(prompt).toHaveValue(/^My first thought\. /);
  await dialog.getByRole("button", { name: "Start over" }).click();
  await expect(prompt).toHaveValue(/And twice/);
  await prompt.fill(`${await prompt.inputValue()}\nMy last word. [[say Louder now.]]`);
  expect(rig.conversations().join()).not.toContain("louder");
  await dialog.getByRole("button", { name: "Resume and send" }).click();
  await expect(dialog).toBeHidden();
  await expect(board.card("Greet")).toContainText("Louder now.");
  expect(rig.conversations().at(-1)).toMatch(/<b>louder<\/b>.*And twice.*My last word/s);
  expect(rig.conversations().at(-1)).not.toContain("My first thought");
});

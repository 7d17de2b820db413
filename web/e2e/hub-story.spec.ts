import { join } from "node:path";
import { ClaudeFiles } from "./support/claude-files.ts";
import { Hub } from "./support/hub.ts";
import { testInRig } from "./support/rig-test.ts";
import { expect } from "./support/test.ts";

const TITLE = "Make a file";

for (const [database, version] of [
  ["SQLite", "2.1.142"],
  ["PostgreSQL", "2.1.358"],
] as const) {
  const test = testInRig(version);

  test(`on ${database}, a member approves an ask of Claude Code ${version}, and a viewer cannot`, async ({
    page,
    board,
    rig,
    root,
  }) => {
    test.slow();
    const hub = new Hub(root);
    try {
      await hub.start(database);
      new ClaudeFiles(join(root, "server/claude")).closed("Tidy the logs");
      await hub.machine("server");
      const laptop = await rig.server();
      await rig.reach(hub.server);
      await hub.join(laptop, "laptop", { share: "content", control: true, terminals: true, allow: ["helper"] });
      const headers = { Authorization: `Bearer ${laptop.token}` };
      expect((await fetch(`${laptop.url}/api/hooks`, { method: "PUT", headers })).ok).toBe(true);
      await rig.enter(
        `claude --name '${TITLE}' --permission-mode default -- '[[bash touch made.txt]] [[say All made.]]'`,
      );

      await hub.signUp(page, "reader", "viewer");
      await expect(board.card("Tidy the logs")).toContainText("server-owner");
      await expect(board.card(TITLE).locator("pre")).toHaveText("touch made.txt", { timeout: 60_000 });
      await expect(board.card(TITLE)).toContainText("A viewer can only look");
      await expect(page.getByRole("button", { name: /^(Allow|New task)/ })).toHaveCount(0);
      const [ask] = await (await page.request.get(`${hub.server.url}/api/asks`)).json();
      const refused = await page.request.post(`${hub.server.url}/api/asks/${ask.id}/answer`, {
        data: { type: "allow" },
      });
      expect([refused.status(), rig.has("project/made.txt")]).toEqual([403, false]);

      await hub.signUp(page, "helper", "member");
      await board.card(TITLE).getByRole("button", { name: "Allow", exact: true }).click();
      await expect(board.card(TITLE, "waiting")).toContainText("All made.");
      expect(rig.has("project/made.txt")).toBe(true);

      await board.card(TITLE).getByRole("link", { name: TITLE }).click();
      await board.send("[[say Heard from the hub.]]");
      await expect(board.transcript.getByText("Heard from the hub.", { exact: true })).toBeVisible();
      await board.detail.getByRole("tab", { name: "Terminal" }).click();
      await expect(board.detail.locator(".xterm-rows")).toContainText("Heard from the hub.");

      await page.goto(`${hub.server.url}/audit?kind=answer`);
      await expect(page.getByRole("main")).toContainText(/Allowed.*touch made\.txt/);
      const { events } = await (await page.request.get(`${hub.server.url}/api/audit?kind=answer`)).json();
      expect(events).toMatchObject([{ actor: "helper", origin: "laptop: hub", card_title: TITLE }]);
    } finally {
      page.removeAllListeners("console");
      await hub.stop();
    }
  });
}

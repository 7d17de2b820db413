import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Hub } from "./support/hub.ts";
import { post } from "./support/server.ts";
import { expect, test } from "./support/test.ts";

test("Run on offers the remotes and the machines that have the project", async ({ page, board, root }) => {
  const hub = new Hub(root);
  try {
    await hub.start("SQLite");
    const [laptop, server] = [await hub.machine("laptop"), await hub.machine("server")];
    for (const [name, machine] of Object.entries({ laptop, server })) {
      const path = join(root, name, "shop");
      mkdirSync(path);
      execFileSync("sh", ["-c", "git init -q && git remote add origin git@git.example:acme/shop"], { cwd: path });
      await post(machine, "/api/projects", { path });
    }
    await post(server, "/api/hub/sharing", { control: true, allow: ["everyone"] });
    await post(laptop, "/api/remotes", { name: "box", ssh: "build", local: join(root, "laptop"), remote: "~/code" });
    await post(laptop, "/api/remotes", { name: "other", ssh: "build", local: join(root, "server"), remote: "~/code" });
    const headers = { Authorization: `Bearer ${laptop.token}` };
    const machines = `${laptop.url}/api/hub/machines?project=${encodeURIComponent(join(root, "laptop/shop"))}`;
    await expect.poll(async () => (await fetch(machines, { headers })).json()).toMatchObject([{ online: true }]);
    await board.open(laptop);

    async function add(prompt: string, place: RegExp) {
      await page.getByRole("button", { name: "New task" }).first().click();
      await page.getByLabel("Prompt").fill(prompt);
      await page.getByRole("button", { name: "Run on" }).click();
      await expect(page.getByRole("menuitemradio")).toHaveText([/This machine/, /^box/, /^server.*idle/]);
      await page.getByRole("menuitemradio", { name: place }).click();
      await page.getByRole("button", { name: "Add to Backlog" }).click();
      await expect(page.getByRole("dialog")).toHaveCount(0);
    }
    await add("Build it", /^box/);
    await expect(board.card("Build it", "backlog")).toContainText("box");
    await add("Port it", /^server/);
    await expect(page.getByText(/to the Backlog of server/).first()).toBeVisible();
    await board.open(server);
    await expect(board.card("Port it", "backlog")).toBeVisible();
  } finally {
    page.removeAllListeners("console");
    await hub.stop();
  }
});

import { join } from "node:path";
import { obstacle, Rig, VERSIONS } from "./support/rig.ts";
import { test as base, expect } from "./support/test.ts";

const TITLE = "Make a file";
const SCRIPT = "[[bash /mnt/rig/hold first]] [[bash touch made.txt]] [[bash /mnt/rig/hold second]] [[say All made.]]";
const FLAGS = `--name '${TITLE}' --permission-mode default --allowedTools 'Bash(/mnt/rig/hold:*)'`;

for (const version of VERSIONS) {
  const test = base.extend<{ rig: Rig }>({
    rig: async ({ root, page }, provide, info) => {
      const reason = obstacle(version);
      if (reason && process.env.CI === "true") throw new Error(`CI may not skip this test, but ${reason}`);
      if (reason) console.warn(`Skipping Claude Code ${version}: ${reason}`);
      info.skip(reason !== null, reason ?? "");

      const rig = new Rig(version, join(root, "home"));
      await provide(rig);
      // Or the page would log the loss of its server.
      page.removeAllListeners("console");
      try {
        if (info.status !== "passed" && rig.has("tmux-started")) await info.attach("terminal", { body: rig.screen() });
      } finally {
        await rig.stop();
      }
    },
  });

  test(`a real session of Claude Code ${version} crosses the board with no reload`, async ({ page, board, rig }) => {
    test.slow();
    let loads = 0;
    page.on("load", () => loads++);
    await board.open(await rig.server());

    await rig.enter(`claude ${FLAGS} -- '${SCRIPT}'`);
    await expect(board.card(TITLE, "in_progress")).toContainText("hold first", { timeout: 60_000 });
    const id = await board.card(TITLE).getAttribute("data-card-id");

    rig.release("first");
    await expect(board.card(TITLE, "waiting")).toContainText("touch made.txt");
    await expect(board.column("waiting").getByRole("heading", { level: 3 })).toHaveText(["Needs approval 1"]);
    await rig.shows("Do you want to proceed?");
    expect(rig.has("project/made.txt")).toBe(false);

    rig.press("Enter");
    await expect(board.card(TITLE, "in_progress")).toContainText("hold second");
    expect(rig.has("project/made.txt")).toBe(true);

    rig.release("second");
    await expect(board.card(TITLE, "waiting")).toContainText("All made.");
    await expect(board.column("waiting").getByRole("heading", { level: 3 })).toHaveText(["Your turn 1"]);

    await rig.enter("/exit");
    await expect(board.card(TITLE, "done")).toHaveAttribute("data-card-id", id ?? "");
    await expect(board.titles()).toHaveText([TITLE]);
    expect(loads).toBe(1);
  });
}

import { VERSIONS } from "./support/rig.ts";
import { testInRig } from "./support/rig-test.ts";
import { expect } from "./support/test.ts";

const TITLE = "Add a cache";
const SCRIPT = "[[ask Which store?|Redis|SQLite]] [[plan]] [[bash touch made.txt]] [[say All made.]]";

for (const version of VERSIONS) {
  const test = testInRig(version);

  test.describe(() => {
    test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

    test(`a phone answers a question, a plan and a permission of Claude Code ${version}`, async ({
      page,
      board,
      rig,
    }) => {
      test.slow();
      const server = await rig.server();
      await board.open(server, "/inbox");
      await page.getByRole("button", { name: "Install hooks" }).tap();
      await page.getByRole("dialog").getByRole("button", { name: "Install" }).tap();
      await expect(page.getByRole("dialog")).toBeHidden();
      await rig.enter(`claude --name '${TITLE}' --permission-mode plan -- '${SCRIPT}'`);

      await expect(board.card(TITLE)).toContainText("Which store?", { timeout: 60_000 });
      const id = await board.card(TITLE).getAttribute("data-card-id");
      rig.writePlan("# Cache the pages\n");
      await board.card(TITLE).getByRole("button", { name: "SQLite" }).tap();
      // The plan's dialog soon pushes the answer off the screen.
      await expect.poll(() => rig.requests()).toContain(String.raw`\"Which store?\"=\"SQLite\"`);

      // As a notification's link does.
      await page.goto(`${server.url}/cards/${id}`);
      const approve = board.detail.getByRole("button", { name: "Approve", exact: true });
      await expect(approve).toBeInViewport({ ratio: 1 });
      await expect(board.detail.getByRole("region", { name: "What is asked" })).toContainText("Cache the pages");
      await approve.tap();

      await board.detail.getByRole("button", { name: "Close" }).tap();
      await expect(board.card(TITLE).locator("pre")).toHaveText("touch made.txt");
      expect(rig.has("project/made.txt")).toBe(false);
      const allow = board.card(TITLE).getByRole("button", { name: "Allow", exact: true });
      expect((await allow.boundingBox())?.height).toBeGreaterThanOrEqual(44);
      await allow.tap();
      await expect(board.card(TITLE, "waiting")).toContainText("All made.");
      expect(rig.has("project/made.txt")).toBe(true);
    });
  });
}

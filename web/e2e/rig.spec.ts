import { VERSIONS } from "./support/rig.ts";
import { testInRig } from "./support/rig-test.ts";
import { expect } from "./support/test.ts";

const TITLE = "Make a file";
const SCRIPT = "[[bash /mnt/rig/hold first]] [[bash touch made.txt]] [[bash /mnt/rig/hold second]] [[say All made.]]";
const FLAGS = `--name '${TITLE}' --permission-mode default --allowedTools 'Bash(/mnt/rig/hold:*)'`;

for (const version of VERSIONS) {
  const test = testInRig(version);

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

    await rig.pressUntil("Enter", () => rig.has("project/made.txt"));
    await expect(board.card(TITLE, "in_progress")).toContainText("hold second");

    rig.release("second");
    await expect(board.card(TITLE, "waiting")).toContainText("All made.");
    await expect(board.column("waiting").getByRole("heading", { level: 3 })).toHaveText(["Your turn 1"]);

    await rig.enter("/exit");
    await rig.pressUntil("Enter", () => board.card(TITLE, "done").isVisible());
    await expect(board.card(TITLE, "done")).toHaveAttribute("data-card-id", id ?? "");
    await expect(board.titles()).toHaveText([TITLE]);
    expect(loads).toBe(1);
  });
}

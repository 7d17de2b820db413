import { seriousFindings } from "./support/axe.ts";
import { expect, test } from "./support/test.ts";

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in ${colorScheme}`, async ({ page, board, claude, start }) => {
    // Colours cannot be judged halfway through a fade.
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    claude.working("Add a cache");
    claude.closed("Rate limits").pullRequest(7);
    claude.archived("Old work");
    claude
      .session("Fix login")
      .tool("Edit", { file_path: "a.ts", old_string: "a", new_string: "b" }, { text: "No such file.", failed: true })
      .reply("See [this](https://example.com), `code`:\n\n- [x] done\n\n```ts\n// why\nconst a = f('b', 1);\n```")
      .tool("Bash", { command: "touch made.txt" })
      .status("waiting");
    await start();

    const views = {
      board: { keys: ["j"], shows: board.selected },
      menu: { keys: ["."], shows: page.getByRole("menu") },
      palette: { keys: ["Escape", "ControlOrMeta+k"], shows: page.getByRole("combobox") },
      help: { keys: ["Escape", "?"], shows: page.getByRole("dialog", { name: "Keyboard shortcuts" }) },
      conversation: { keys: ["Escape", "f"], shows: page.locator(".hljs-keyword") },
      timeline: { keys: ["5"], shows: page.getByRole("region", { name: "Moves and edits" }) },
      archive: { keys: ["g", "a"], shows: board.card("Old work") },
    };
    await expect(board.titles()).toHaveCount(3);
    for (const [name, { keys, shows }] of Object.entries(views)) {
      await board.press(...keys);
      await expect(shows).toBeVisible();
      if (name === "conversation") await page.getByRole("button", { name: /^Edit/ }).click();
      expect.soft(await seriousFindings(page), name).toEqual([]);
    }

    await page.setViewportSize({ width: 390, height: 844 });
    await board.press("g", "b");
    await expect(page.getByRole("navigation", { name: "Columns" })).toBeVisible();
    expect(await seriousFindings(page), "phone").toEqual([]);
  });
}

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/test.ts";

test("a prompt shows its stored image, and the path of one that is not stored here", async ({
  board,
  claude,
  start,
  expectedErrors,
}) => {
  expectedErrors.push(/404/);
  const session = claude.session("Look at this").reply("At what?");
  const { url, token } = await start();
  const body = readFileSync(join(import.meta.dirname, "../public/icon-192.png"));
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/octet-stream" };
  const { id } = (await (await fetch(`${url}/api/images`, { method: "POST", headers, body })).json()) as { id: string };
  const lost = `@"/elsewhere/images/${"0".repeat(32)}.png"`;
  session.prompt(`This one.\n@"/data/images/${id}" `).reply("Seen.").prompt(lost).reply("Seen too.");

  await board.card("Look at this").click();
  await expect(board.transcript).toContainText(lost);
  await expect(board.transcript.getByRole("img", { name: "Attachment 1" })).toHaveJSProperty("naturalWidth", 192);
  await expect(board.transcript).not.toContainText(id);
});

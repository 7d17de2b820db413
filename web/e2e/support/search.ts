import type { Page } from "@playwright/test";
import type { Server } from "./server.ts";
import { expect } from "./test.ts";

/** Waits until all that the server has read can be found. */
export async function indexed(server: Server): Promise<Server> {
  const headers = { Authorization: `Bearer ${server.token}` };
  const state = async () => (await fetch(`${server.url}/api/index`, { headers })).json();
  await expect.poll(state, { intervals: [25], timeout: 45_000 }).toMatchObject({ ready: true });
  return server;
}

/** Opens the palette, and types. */
export async function search(page: Page, words: string) {
  await page.getByRole("button", { name: "Search", exact: true }).waitFor();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill(words);
}

/** The highlighted words of the conversation that a person can see: not scrolled away, and not covered. */
export function matchesInSight(page: Page): Promise<string[]> {
  return page.evaluate(`[...(CSS.highlights.get("match") ?? [])].flatMap((range) => {
    const { x, y, width, height } = range.getClientRects()[0] ?? {};
    const top = width && document.elementFromPoint(x + width / 2, y + height / 2);
    return top && top.contains(range.startContainer) ? String(range) : [];
  })`);
}

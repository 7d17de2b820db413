// Opens the board in Chromium and notes when some of its cards change. It reads a Request from its first line of input,
// prints "ready", and when the input ends prints the Sightings as JSON.

import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium, expect } from "@playwright/test";
import { launchOptions } from "../web/e2e/support/browser.ts";

interface Request {
  url: string;
  token: string;
  /** Ids of neighbouring cards in Waiting. */
  cards: string[];
}

interface Sighting {
  card: string;
  column: string | undefined;
  text: string;
  /** Milliseconds since the epoch. */
  inDom: number;
  painted?: number;
}

/** Runs in the page. The array keeps growing. */
function record(selector: string): Sighting[] {
  const sightings: Sighting[] = [];
  const last = new Map<string, Sighting>();
  new MutationObserver(() => {
    const inDom = Date.now();
    for (const element of document.querySelectorAll<HTMLElement>(selector)) {
      const card = element.dataset.cardId ?? "";
      const column = element.closest<HTMLElement>("[data-column]")?.dataset.column;
      // Joined with spaces, so that a number in one element does not run into the next element's.
      const text = [...element.children].map((child) => child.textContent).join(" ");
      if (last.get(card)?.column === column && last.get(card)?.text === text) continue;
      const sighting: Sighting = { card, column, text, inDom };
      last.set(card, sighting);
      sightings.push(sighting);
      // A task queued from a frame's callback runs once that frame has been handed to the compositor.
      requestAnimationFrame(() => setTimeout(() => Object.assign(sighting, { painted: Date.now() })));
    }
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
  return sightings;
}

const input = createInterface({ input: process.stdin });
const ended = once(input, "close");
const request: Request = JSON.parse((await once(input, "line"))[0]);
const browser = await chromium.launch(launchOptions());
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`${new URL(request.url).origin}/?token=${request.token}`);

  // Cards that need approval sort above the pinned ones, so scroll past them.
  const selector = request.cards.map((id) => `[data-card-id="${id}"]`).join(",");
  const watched = page.locator(selector);
  await page.locator('[data-column="waiting"] [data-card-id]').first().hover();
  await expect(async () => {
    await page.mouse.wheel(0, 200);
    await expect(watched).toHaveCount(request.cards.length, { timeout: 500 });
  }).toPass({ timeout: 60_000 });
  await watched.first().evaluate((card) => card.scrollIntoView({ block: "start" }));
  await page.mouse.move(0, 0);

  const sightings = await page.evaluateHandle(record, selector);
  console.log("ready");
  await ended;
  console.log(JSON.stringify(await sightings.jsonValue()));
} finally {
  input.close();
  await browser.close();
}

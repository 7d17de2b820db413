// Loads the board with an empty cache, as many times as its first argument says, and prints the milliseconds until the
// first card was painted. It reads `server.json` from its input.

import { json } from "node:stream/consumers";
import { chromium } from "@playwright/test";
import { launchOptions } from "../web/e2e/support/browser.ts";

/** Opening a window keeps Chromium itself busy for a while. */
const SETTLE_MS = 1500;

declare global {
  interface Window {
    painted: Promise<number>;
  }
}

/** Runs in the page, before its own scripts. */
function watch(): void {
  window.painted = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector("[data-card-id]")) return;
      observer.disconnect();
      // A task queued from a frame's callback runs once that frame has been handed to the compositor.
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { subtree: true, childList: true });
  });
}

const { url, token } = (await json(process.stdin)) as { url: string; token: string };
const browser = await chromium.launch(launchOptions());
try {
  const times: number[] = [];
  while (times.length < Number(process.argv[2])) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.addInitScript(watch);
    await page.waitForTimeout(SETTLE_MS);
    await page.goto(`${url}/?token=${token}`);
    times.push(await page.evaluate(() => window.painted));
    await page.close();
  }
  console.log(JSON.stringify(times));
} finally {
  await browser.close();
}

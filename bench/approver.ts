// Opens the board in Chromium and allows asks. It reads the server's address from its first line of input and prints
// "ready". Each later line is the text of an ask: it waits for that, clicks Allow, and prints the Moments as JSON.

import { createInterface } from "node:readline";
import { chromium, expect } from "@playwright/test";
import { launchOptions } from "../web/e2e/support/browser.ts";

/** Milliseconds since the epoch. */
interface Moments {
  inDom?: number;
  painted?: number;
  clicked?: number;
}

/** Runs in the page. The moments fill in as they come. */
function record(text: string): Moments {
  const moments: Moments = {};
  new MutationObserver((_, observer) => {
    const inDom = Date.now();
    if (![...document.querySelectorAll(".ask")].some((ask) => ask.textContent?.includes(text))) return;
    observer.disconnect();
    moments.inDom = inDom;
    requestAnimationFrame(() => setTimeout(() => Object.assign(moments, { painted: Date.now() })));
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
  addEventListener("click", () => Object.assign(moments, { clicked: Date.now() }), { capture: true, once: true });
  return moments;
}

const input = createInterface({ input: process.stdin });
const lines = input[Symbol.asyncIterator]();
const server: { url: string; token: string } = JSON.parse((await lines.next()).value);
const browser = await chromium.launch(launchOptions());
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`${new URL(server.url).origin}/?token=${server.token}`);
  await page.locator("[data-card-id]").first().waitFor();
  console.log("ready");
  for await (const text of lines) {
    const moments = await page.evaluateHandle(record, text);
    console.log("watching");
    const allow = page.locator(".ask", { hasText: text }).getByRole("button", { name: /^Allow/ });
    await allow.click();
    await expect(allow).toHaveCount(0, { timeout: 30_000 });
    console.log(JSON.stringify(await moments.jsonValue()));
  }
} finally {
  input.close();
  await browser.close();
}

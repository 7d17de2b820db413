import type { Page } from "@playwright/test";

/** Names each part of the page that scrolls sideways, but for the rows of chips and sections that are meant to. */
export function sidewaysScrollers(page: Page): Promise<string[]> {
  return page.evaluate(() =>
    [...document.querySelectorAll("html, body :not(.suggestions, .settings-contents)")]
      .filter((part) => part.matches("html, .detail") || /auto|scroll/.test(getComputedStyle(part).overflowX))
      .filter((part) => part.scrollWidth > part.clientWidth + 1)
      .map((part) => part.ariaLabel ?? `${part.localName}.${part.className}`),
  );
}

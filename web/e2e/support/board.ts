import type { Locator, Page } from "@playwright/test";
import type { Column } from "../../src/api/types.ts";
import type { Server } from "./server.ts";

/** The parts of the page that tests look at. */
export class BoardPage {
  constructor(readonly page: Page) {}

  /** Swaps the token for the cookie, as following the printed link does, and opens `path`. */
  async open(server: Server, path = "/") {
    await this.page.request.get(`${server.url}/?token=${server.token}`);
    await this.page.goto(server.url + path);
  }

  column(name: Column): Locator {
    return this.page.locator(`[data-column="${name}"]`);
  }

  card(title: string, column?: Column): Locator {
    const has = this.page.getByRole("link", { name: title, exact: true });
    return (column ? this.column(column) : this.page).locator("[data-card-id]").filter({ has });
  }

  titles(column?: Column): Locator {
    return (column ? this.column(column) : this.page).locator(".card-link");
  }

  get selected(): Locator {
    return this.page.locator('[data-card-id][data-selected="true"] .card-link');
  }

  get detail(): Locator {
    return this.page.getByRole("region", { name: "Card detail" });
  }

  get transcript(): Locator {
    return this.page.getByRole("region", { name: "Messages of the conversation" });
  }

  get messages(): Locator {
    return this.page.getByRole("region", { name: "Messages", exact: true });
  }

  get replyBox(): Locator {
    return this.detail.getByRole("textbox", { name: "Prompt", exact: true });
  }

  get queue(): Locator {
    return this.detail.getByRole("region", { name: "Queue" });
  }

  /** Notes every card that is drawn from now on, however briefly. Gives a way to read their ids. */
  async recordCards(): Promise<() => Promise<(string | null)[]>> {
    const seen = await this.page.evaluateHandle(() => {
      const ids = new Set<string | null>();
      const note = () => {
        for (const card of document.querySelectorAll("[data-card-id]")) ids.add(card.getAttribute("data-card-id"));
      };
      new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
      note();
      return ids;
    });
    return () => seen.evaluate((ids) => [...ids]);
  }

  async send(prompt: string) {
    await this.replyBox.fill(prompt);
    await this.replyBox.press("Enter");
  }

  async press(...keys: string[]) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async choose(title: string, item: string) {
    await this.card(title).getByRole("button", { name: "Card actions" }).click();
    await this.page.getByRole("menuitem", { name: item, exact: true }).click();
  }
}

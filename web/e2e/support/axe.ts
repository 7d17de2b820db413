import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";

export async function seriousFindings(page: Page): Promise<string[]> {
  // The page has no frames, and the legacy mode spares a second tab for each run.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

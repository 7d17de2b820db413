import { defineConfig } from "@playwright/test";
import { launchOptions } from "./e2e/support/browser.ts";

export default defineConfig({
  testDir: "e2e",
  // Each test has a server of its own.
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: {
    launchOptions: launchOptions(),
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
  },
});

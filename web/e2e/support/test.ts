import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { BoardPage } from "./board.ts";
import { ClaudeFiles } from "./claude-files.ts";
import { type Server, type ServerOptions, startServer, stopTmux } from "./server.ts";

interface Fixtures {
  /** A scratch folder that holds all the test's files. */
  root: string;
  /** The files of the machine `box`. */
  claude: ClaudeFiles;
  board: BoardPage;
  /** Starts a server on the files written so far, and waits until it has read them. */
  serve(options?: ServerOptions): Promise<Server>;
  /** `serve`, and then opens the page. */
  start(path?: string, options?: ServerOptions): Promise<Server>;
  /** Any console error or warning fails the test, unless the test adds a pattern for it here. */
  expectedErrors: RegExp[];
}

export const test = base.extend<Fixtures>({
  // `ANDON_DIST=dist` tries a fresh bundle without building the binary again. The names of its files are fixed.
  context: async ({ context }, provide) => {
    const dist = process.env.ANDON_DIST;
    if (dist) {
      await context.route("**/assets/*", (route) =>
        route.fulfill({ path: join(dist, new URL(route.request().url()).pathname) }),
      );
    }
    await provide(context);
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  root: async ({}, provide) => {
    const root = mkdtempSync(join(tmpdir(), "andon-e2e-"));
    await provide(root);
    stopTmux(root);
    rmSync(root, { recursive: true, force: true });
  },
  claude: ({ root }, provide) => provide(new ClaudeFiles(join(root, "box"))),
  board: ({ page }, provide) => provide(new BoardPage(page)),

  serve: async ({ root, claude, page }, provide) => {
    const servers: Server[] = [];
    await provide(async (options) => {
      const server = await startServer(root, { sources: { box: claude.dir }, ...options });
      servers.push(server);
      const headers = { Authorization: `Bearer ${server.token}` };
      const status = async () => (await fetch(`${server.url}/api/status`, { headers })).text();
      await expect.poll(status, { intervals: [25] }).not.toContain('"scanning"');
      return server;
    });
    // Or the page would log the loss of its server.
    page.removeAllListeners("console");
    await Promise.all(servers.map((server) => server.stop()));
  },
  start: ({ serve, board }, provide) =>
    provide(async (path, options) => {
      const server = await serve(options);
      await board.open(server, path);
      return server;
    }),

  expectedErrors: [
    async ({ page }, provide) => {
      const expected: RegExp[] = [];
      const logged: string[] = [];
      page.on("console", (message) => ["error", "warning"].includes(message.type()) && logged.push(message.text()));
      page.on("pageerror", (error) => logged.push(String(error)));
      await provide(expected);
      expect(
        logged.filter((text) => !expected.some((pattern) => pattern.test(text))),
        "the console",
      ).toEqual([]);
    },
    { auto: true },
  ],
});

export { expect };

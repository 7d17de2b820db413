import { join } from "node:path";
import { obstacle, Rig } from "./rig.ts";
import { test } from "./test.ts";

/** `test`, with a sandbox that holds that version of Claude Code. It skips where the rig cannot run, except in CI. */
export function testInRig(version: string) {
  return test.extend<{ rig: Rig }>({
    rig: async ({ root, page }, provide, info) => {
      const reason = obstacle(version);
      if (reason && process.env.CI === "true") throw new Error(`CI may not skip this test, but ${reason}`);
      if (reason) console.warn(`Skipping Claude Code ${version}: ${reason}`);
      info.skip(reason !== null, reason ?? "");

      const rig = new Rig(version, join(root, "home"));
      await provide(rig);
      // Or the page would log the loss of its server.
      page.removeAllListeners("console");
      try {
        if (info.status !== "passed" && rig.has("tmux-started")) await info.attach("terminal", { body: rig.screen() });
      } finally {
        await rig.stop();
      }
    },
  });
}

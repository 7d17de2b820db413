// The real Claude Code in tests/rig/claude-sandbox. Process ids there are private, so andon runs inside as well.

import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream";
import { expect } from "@playwright/test";
import type { Server } from "./server.ts";

export const VERSIONS = ["2.1.358", "2.1.142"];

const REPOSITORY = join(import.meta.dirname, "../../..");
const SANDBOX = join(REPOSITORY, "tests/rig/claude-sandbox");
const BINARY = resolve(process.env.ANDON_BIN ?? join(REPOSITORY, "target/debug/andon"));

// The sandbox has a network of its own, so any port is free. It lasts until `cat` reaches the end of its input.
const INSIDE = `
  ANDON_HOME=~/andon "$1" serve --port 7000 --no-open >/dev/null &
  python3 -B /mnt/rig/bridge.py ~/andon.sock 7000 &
  tmux -u -f /dev/null -S ~/tmux.sock new-session -d -x 120 -y 45 sh && touch ~/tmux-started && cat`;

interface ApiRequest {
  tools?: unknown[];
  messages?: { role: string; content: string | { text?: string }[] }[];
}

/** Why the rig cannot run that version here, or null if it can. */
export function obstacle(version: string): string | null {
  if (process.platform !== "linux") return "the rig needs Linux";
  if (spawnSync("tmux", ["-V"]).status !== 0) return "tmux is not installed";
  const { CLAUDE_SANDBOX_CACHE, XDG_CACHE_HOME } = process.env;
  const cache = CLAUDE_SANDBOX_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "claude-sandbox");
  if (!existsSync(join(cache, version))) return `Claude Code ${version} is not in the rig's cache: run scripts/test`;
  const trial = spawnSync(SANDBOX, ["--version", version, "--", "true"], { encoding: "utf8" });
  return trial.status === 0 ? null : `the sandbox does not start: ${trial.error ?? trial.stderr}`;
}

/** One sandbox, with andon serving and a shell in tmux. */
export class Rig {
  private readonly sandbox: ChildProcess;
  private readonly closed: Promise<unknown>;
  private log = "";
  private readonly forwarder = createServer({ noDelay: true }, (client) => {
    pipeline(client, connect(join(this.home, "andon.sock")), client, () => {});
  });

  constructor(
    version: string,
    private readonly home: string,
  ) {
    const mounted = `/mnt/${basename(dirname(BINARY))}/${basename(BINARY)}`;
    const options = ["--version", version, "--home", home, "--mount", dirname(BINARY)];
    this.sandbox = spawn(SANDBOX, [...options, "--", "sh", "-c", INSIDE, "sh", mounted], {
      stdio: ["pipe", "ignore", "pipe"],
    });
    this.closed = once(this.sandbox, "close");
    this.sandbox.stderr?.on("data", (chunk) => {
      this.log += chunk;
    });
  }

  /** Waits for all to start, and gives the server's address as seen from outside. */
  async server(): Promise<Server> {
    const signs = ["andon/server.json", "andon.sock", "tmux-started"];
    await expect(() => {
      const missing = signs.filter((name) => !this.has(name));
      expect(missing, `files not yet made in the sandbox, which said: ${this.log}`).toEqual([]);
    }).toPass({ timeout: 30_000, intervals: [50] });
    await once(this.forwarder.listen(0, "127.0.0.1"), "listening");
    const { port } = this.forwarder.address() as AddressInfo;
    const { token } = JSON.parse(readFileSync(join(this.home, "andon/server.json"), "utf8"));
    return { url: `http://127.0.0.1:${port}`, token, stop: () => this.stop() };
  }

  /** Lets the sandbox reach a server on this host's loopback, under the same address. */
  async reach({ url }: Server) {
    const { port } = new URL(url);
    const outward = createServer((client) => pipeline(client, connect(Number(port), "127.0.0.1"), client, () => {}));
    await once(outward.unref().listen(join(this.home, "out.sock")), "listening");
    await this.enter(`python3 -B /mnt/rig/bridge.py --outward ~/out.sock ${port} &`);
    await this.shows("bridging");
  }

  has(pathInHome: string): boolean {
    return existsSync(join(this.home, pathInHome));
  }

  /** Ends the command `/mnt/rig/hold NAME`. */
  release(name: string) {
    writeFileSync(join(this.home, name), "");
  }

  /** Lets every session use these tools without asking. */
  allow(...rules: string[]) {
    mkdirSync(join(this.home, ".claude"), { recursive: true });
    writeFileSync(join(this.home, ".claude/settings.json"), JSON.stringify({ permissions: { allow: rules } }));
  }

  /** All that the mock API got, as lines of JSON. */
  requests(): string {
    return this.has("api-requests.jsonl") ? readFileSync(join(this.home, "api-requests.jsonl"), "utf8") : "";
  }

  /** What the user said in each request that the mock API got for a turn. Those for a title and the like have no tools. */
  conversations(): string[] {
    // The last line may still be being written.
    const lines = this.requests().split("\n").slice(0, -1);
    return lines
      .map((line): ApiRequest => JSON.parse(line).body ?? {})
      .filter(({ tools }) => tools?.length)
      .map(({ messages = [] }) =>
        messages
          .filter(({ role }) => role === "user")
          .flatMap(({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text ?? "")))
          .join("\n"),
      );
  }

  /** Writes the file that Claude Code has told the model to put its plan in. */
  writePlan(markdown: string) {
    const [path] = /\.claude\/plans\/[\w-]+\.md/.exec(this.requests()) ?? [];
    if (!path) throw new Error("No request to the model names a plan file.");
    mkdirSync(join(this.home, dirname(path)), { recursive: true });
    writeFileSync(join(this.home, path), markdown);
  }

  /** Ends the Claude Code that works in that folder, as a crash would. */
  async kill(pathInHome: string) {
    const folder = join(this.home, ".claude/sessions");
    const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
    const sessions = files.map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
    await this.enter(`kill -KILL ${sessions.find(({ cwd }) => cwd === `/home/dev/${pathInHome}`).pid}`);
  }

  screen(): string {
    return this.tmux("capture-pane", "-p", "-J");
  }

  async shows(text: string) {
    await expect.poll(() => this.screen(), { intervals: [100] }).toContain(text);
  }

  /** Claude Code can drop an Enter that comes straight after the text, so this waits to see the text first. */
  async enter(line: string) {
    this.tmux("send-keys", "-l", line);
    await this.shows(line);
    this.press("Enter");
  }

  press(key: string) {
    this.tmux("send-keys", key);
  }

  /** Claude Code can drop a key that comes just as it draws. Only for a key that does no harm when it comes twice. */
  async pressUntil(key: string, isDone: () => boolean | Promise<boolean>) {
    await expect(async () => {
      this.press(key);
      await expect.poll(isDone, { timeout: 3000, intervals: [50] }).toBe(true);
    }).toPass({ timeout: 60_000 });
  }

  async stop() {
    this.forwarder.close();
    this.sandbox.stdin?.end();
    await this.closed;
  }

  private tmux(...words: string[]): string {
    return execFileSync("tmux", ["-u", "-S", join(this.home, "tmux.sock"), ...words], { encoding: "utf8" });
  }
}

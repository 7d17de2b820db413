import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

export const BINARY = resolve(process.env.ANDON_BIN ?? join(import.meta.dirname, "../../../target/debug/andon"));
const START_LIMIT_MS = 30_000;

export interface Server {
  /** The origin, without a final slash. */
  url: string;
  token: string;
  stop(): Promise<void>;
}

export interface ServerOptions {
  /** Mounted config folders, by machine name. */
  sources?: Record<string, string>;
  port?: number;
  env?: Record<string, string>;
  /** Start a hub, with these arguments. */
  hub?: string[];
}

export function placesUnder(root: string) {
  return {
    HOME: join(root, "home"),
    ANDON_HOME: join(root, "andon"),
    CLAUDE_CONFIG_DIR: join(root, "claude"),
    TMUX_TMPDIR: join(root, "tmux"),
  };
}

/** Runs `andon serve` with all its folders under `root`, so that it sees nothing of the real user's. */
export async function startServer(
  root: string,
  { sources = {}, port = 0, env, hub }: ServerOptions = {},
): Promise<Server> {
  if (!existsSync(BINARY)) throw new Error(`${BINARY} does not exist. Run cargo build, or set ANDON_BIN.`);
  const places = { ...placesUnder(root), ...env };
  for (const folder of [places.HOME, places.ANDON_HOME, places.TMUX_TMPDIR]) mkdirSync(folder, { recursive: true });

  const mounts = Object.entries(sources).flatMap(([name, dir]) => ["--source", `${name}=${dir}`]);
  const child = spawn(
    BINARY,
    [...(hub ? ["hub", "serve", ...hub] : ["serve", "--no-open"]), "--port", String(port), ...mounts],
    {
      // Without an address, a D-Bus client falls back to the real user's bus.
      env: { PATH: pathWithoutClaude(root), DBUS_SESSION_BUS_ADDRESS: `unix:path=${root}/bus`, ...places },
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });

  for (const deadline = Date.now() + START_LIMIT_MS; isRunning(child) && Date.now() < deadline; await pause(20)) {
    const info = readInfo(join(places.ANDON_HOME, hub ? "hub.json" : "server.json"));
    if (info && info.pid === child.pid)
      return { url: new URL(info.url).origin, token: info.token, stop: () => stop(child) };
  }
  await stop(child);
  throw new Error(`andon serve did not start:\n${log}`);
}

function readInfo(path: string): { url: string; token: string; pid: number } | null {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return null;
  }
}

function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}

async function stop(child: ChildProcess) {
  if (!isRunning(child)) return;
  child.kill("SIGKILL");
  await once(child, "exit");
}

/** Sets up through the API what a test is not about. */
export async function post({ url, token }: Server, path: string, body: object) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const answer = await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!answer.ok) throw new Error(`POST ${path}: ${await answer.text()}`);
  return answer.json();
}

/** `root/bin` comes first, and the user's own Claude Code is left out. git and tmux may have stood beside it. */
function pathWithoutClaude(root: string): string {
  const [bin, folders] = [join(root, "bin"), (process.env.PATH ?? "").split(delimiter)];
  mkdirSync(bin, { recursive: true });
  for (const name of ["git", "tmux"].filter((name) => !existsSync(join(bin, name)))) {
    const found = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
    if (found) symlinkSync(found, join(bin, name));
  }
  return [bin, ...folders.filter((folder) => !existsSync(join(folder, "claude")))].join(delimiter);
}

/** Its sessions outlive andon. */
export function stopTmux(root: string) {
  const socket = join(root, `tmux/tmux-${process.getuid?.()}/default`);
  if (existsSync(socket)) spawnSync("tmux", ["-S", socket, "kill-server"]);
}

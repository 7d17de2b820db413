// A hub, on SQLite or on a real PostgreSQL, and machines that join it.

import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { post, type Server, startServer } from "./server.ts";

const NOBODY = 65534;
const DEBIANS = "/usr/lib/postgresql";
export const PASSWORD = "three unrelated words";

/** It refuses to run as root. */
function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "andon-pg-"));
  const programs = existsSync(DEBIANS) ? join(DEBIANS, readdirSync(DEBIANS).sort().at(-1) ?? "", "bin") : "";
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const env = { PATH: process.env.PATH, PGDATA: join(folder, "data") };
  const run = (program: string, ...words: string[]) =>
    execFileSync(join(programs, program), words, { ...user, env, cwd: folder });
  run("initdb", "--no-sync", "--auth=trust", "--username=andon", "--encoding=UTF8", "--locale=C");
  run("pg_ctl", "start", "--wait", "--log=log", "-o", `-c listen_addresses='' -c fsync=off -k ${folder}`);
  return {
    url: `postgres://andon@localhost/postgres?host=${folder}`,
    stop() {
      run("pg_ctl", "stop", "--mode=immediate");
      rmSync(folder, { recursive: true });
    },
  };
}

export class Hub {
  private readonly cleanUps: (() => unknown)[] = [];
  server!: Server;

  constructor(private readonly root: string) {}

  async start(database: "SQLite" | "PostgreSQL") {
    const postgres = database === "PostgreSQL" ? startPostgres() : undefined;
    if (postgres) this.cleanUps.push(postgres.stop);
    this.server = await this.serve("hub", postgres ? ["--database", postgres.url] : []);
  }

  private async serve(name: string, hub?: string[]) {
    const server = await startServer(join(this.root, name), { hub });
    this.cleanUps.push(server.stop);
    return server;
  }

  async invitation(wish: object): Promise<string> {
    return (await post(this.server, "/api/team/invitations", wish)).url;
  }

  /** Its Claude Code files are in `root/NAME/claude`. */
  async machine(name: string, sharing: object = {}): Promise<Server> {
    const server = await this.serve(name);
    await this.join(server, name, sharing);
    return server;
  }

  async join(machine: Server, name: string, sharing: object) {
    await post(machine, "/api/hub", { url: await this.invitation({}), name, person: `${name}-owner`, sharing });
  }

  /** Through the page, as a person does. */
  async signUp(page: Page, name: string, role: string) {
    await page.goto(await this.invitation({ role }));
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Password").fill(PASSWORD);
    await page.getByRole("button", { name: "Join" }).click();
    await page.getByRole("navigation", { name: "Pages" }).waitFor();
  }

  async stop() {
    for (const cleanUp of this.cleanUps.reverse()) await cleanUp();
  }
}

// A real git repository, and closed sessions of this machine that worked in its worktrees.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export class Checkout {
  constructor(
    private readonly root: string,
    readonly dir: string,
  ) {}

  static create(root: string): Checkout {
    const checkout = new Checkout(root, join(realpathSync(root), "shop"));
    mkdirSync(checkout.dir);
    checkout.git("init", "-q", "-b", "main");
    return checkout;
  }

  git(...words: string[]): string {
    const identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"];
    const env = { PATH: process.env.PATH, HOME: this.root };
    return execFileSync("git", [...identity, ...words], { cwd: this.dir, env, encoding: "utf8" });
  }

  write(files: Record<string, string>): this {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.dir, name)), { recursive: true });
      writeFileSync(join(this.dir, name), text);
    }
    return this;
  }

  commit(files: Record<string, string>, subject = "Start"): this {
    this.write(files).git("add", ".");
    this.git("commit", "-qm", subject);
    return this;
  }

  /** A worktree with a finished card of this title. */
  worktree(name: string, title: string): Checkout {
    const cwd = join(this.dir, ".claude/worktrees", name);
    this.git("worktree", "add", "-q", "-b", name, cwd);
    const [sessionId, first] = [randomUUID(), randomUUID()];
    const common = { sessionId, cwd, gitBranch: name, entrypoint: "cli", timestamp: new Date().toISOString() };
    const reply = { id: `msg_${first}`, content: [{ type: "text", text: "Done." }], stop_reason: "end_turn" };
    const rows = [
      { ...common, type: "user", uuid: first, message: { content: title } },
      { ...common, type: "assistant", uuid: randomUUID(), parentUuid: first, message: reply },
    ];
    const transcript = `claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, "-")}/${sessionId}.jsonl`;
    new Checkout(this.root, this.root).write({ [transcript]: rows.map((row) => `${JSON.stringify(row)}\n`).join("") });
    return new Checkout(this.root, cwd);
  }
}

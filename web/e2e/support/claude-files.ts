// Writes the files that Claude Code would. They are read as a mounted source, where no process has to exist.

import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const VERSION = "2.1.358";

export interface SessionOptions {
  project?: string;
  /** How long ago the session began. Several days put a closed one in the archive. */
  hoursAgo?: number;
  /** A real process, which a session needs outside a mounted source. */
  pid?: number;
}

let lastPid = 1000;

export class Session {
  readonly id = randomUUID();
  readonly transcript: string;
  private readonly pid: number;
  readonly cwd: string;
  private parent: string | null = null;
  private lastTime = 0;

  /** With `within`, this is a subagent of that session. */
  constructor(
    private readonly dir: string,
    private readonly options: SessionOptions = {},
    private readonly within?: { session: Session; agentId: string },
  ) {
    this.pid = options.pid ?? ++lastPid;
    this.cwd = `/home/dev/${options.project ?? "shop"}`;
    const project = join(dir, "projects", this.cwd.replaceAll("/", "-"));
    const folder = within ? join(project, within.session.id, "subagents") : project;
    mkdirSync(folder, { recursive: true });
    this.transcript = join(folder, within ? `agent-${within.agentId}.jsonl` : `${this.id}.jsonl`);
  }

  private now(): number {
    this.lastTime = Math.max(this.lastTime, Date.now() - (this.options.hoursAgo ?? 0) * 3_600_000);
    return this.lastTime;
  }

  private write(record: object): this {
    const sessionId = this.within?.session.id ?? this.id;
    appendFileSync(this.transcript, `${JSON.stringify({ ...record, sessionId })}\n`);
    return this;
  }

  private message(type: "user" | "assistant", message: object, more: object = {}): this {
    const [parentUuid, uuid] = [this.parent, randomUUID()];
    this.parent = uuid;
    const place = { cwd: this.cwd, gitBranch: "main", version: VERSION, entrypoint: "cli", userType: "external" };
    const side = { isSidechain: Boolean(this.within), agentId: this.within?.agentId };
    const timestamp = new Date(this.now()).toISOString();
    return this.write({
      parentUuid,
      ...side,
      type,
      message: { role: type, ...message },
      uuid,
      timestamp,
      ...place,
      ...more,
    });
  }

  private assistant(block: object, stop_reason: string): this {
    const usage = { input_tokens: 10, output_tokens: 20 };
    return this.message("assistant", {
      id: `msg_${randomUUID()}`,
      model: "claude-test",
      content: [block],
      stop_reason,
      usage,
    });
  }

  title(customTitle: string): this {
    return this.write({ type: "custom-title", customTitle });
  }

  prompt(content: string): this {
    return this.message("user", { content });
  }

  think(thinking: string): this {
    return this.assistant({ type: "thinking", thinking }, "tool_use");
  }

  reply(text: string): this {
    return this.assistant({ type: "text", text }, "end_turn");
  }

  /** Without `result`, the call is left running. */
  tool(name: string, input: object, result?: { text: string; failed?: boolean; agentId?: string }): this {
    const id = `toolu_${randomUUID()}`;
    this.assistant({ type: "tool_use", id, name, input }, "tool_use");
    if (!result) return this;
    const content = [{ type: "tool_result", tool_use_id: id, content: result.text, is_error: result.failed }];
    return this.message("user", { content }, { toolUseResult: { status: "completed", agentId: result.agentId } });
  }

  subagent(description: string, task: string, answer: string): this {
    const agentId = `a${randomUUID().slice(0, 8)}`;
    const agent = new Session(this.dir, this.options, { session: this, agentId }).prompt(task).reply(answer);
    writeFileSync(
      agent.transcript.replace(/jsonl$/, "meta.json"),
      JSON.stringify({ agentType: "Explore", description }),
    );
    return this.tool("Agent", { description, prompt: task }, { text: "The subagent finished.", agentId });
  }

  pullRequest(prNumber: number): this {
    const prUrl = `https://github.com/example/shop/pull/${prNumber}`;
    const timestamp = new Date(this.now()).toISOString();
    return this.write({ type: "pr-link", prNumber, prUrl, prRepository: "example/shop", timestamp });
  }

  /** Writes the file that makes the session live. `waiting` is a permission dialog. */
  status(status: "busy" | "idle" | "waiting" | "closed"): this {
    const path = join(this.dir, "sessions", `${this.pid}.json`);
    mkdirSync(join(this.dir, "sessions"), { recursive: true });
    if (status === "closed") {
      rmSync(path, { force: true });
      return this;
    }
    const at = this.now();
    const identity = {
      pid: this.pid,
      procStart: this.options.pid ? undefined : "1",
      sessionId: this.id,
      cwd: this.cwd,
      version: VERSION,
    };
    const waitingFor = status === "waiting" ? "permission prompt" : undefined;
    const state = { kind: "interactive", entrypoint: "cli", status, waitingFor, statusUpdatedAt: at, updatedAt: at };
    writeFileSync(`${path}.tmp`, JSON.stringify({ ...identity, ...state }));
    renameSync(`${path}.tmp`, path);
    return this;
  }
}

/** One config folder, with a session in each common state a call away. */
export class ClaudeFiles {
  constructor(readonly dir: string) {
    mkdirSync(join(dir, "projects"), { recursive: true });
    mkdirSync(join(dir, "sessions"), { recursive: true });
  }

  session(title: string, options?: SessionOptions): Session {
    return new Session(this.dir, options).title(title).prompt(`Please: ${title}`);
  }

  working(title: string, options?: SessionOptions): Session {
    return this.session(title, options).status("busy");
  }

  blocked(title: string, options?: SessionOptions): Session {
    return this.session(title, options).tool("Bash", { command: "touch made.txt" }).status("waiting");
  }

  idle(title: string, options?: SessionOptions): Session {
    return this.session(title, options).reply("That is done.").status("idle");
  }

  closed(title: string, options?: SessionOptions): Session {
    return this.session(title, options).reply("That is done.");
  }

  archived(title: string, hoursAgo = 200): Session {
    return this.closed(title, { hoursAgo });
  }
}

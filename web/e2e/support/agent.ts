// A session on this machine that runs the real `andon hook`. A hook names its parent as Claude Code, so each session
// has a process of its own.

import { type ChildProcess, spawn } from "node:child_process";
import { ClaudeFiles, type Session } from "./claude-files.ts";
import { BINARY, placesUnder } from "./server.ts";
import { test as base } from "./test.ts";

const STAND_IN = `
  process.on("disconnect", () => process.exit());
  process.on("message", ({ id, payload }) => {
    const report = (_, printed) => process.send({ id, printed });
    require("node:child_process").execFile(process.argv[1], ["hook"], report).stdin.end(payload);
  });`;

export interface Decision {
  behavior: "allow" | "deny";
  message?: string;
  updatedInput?: { answers?: Record<string, string> };
  updatedPermissions?: object[];
}

export class Agent {
  private readonly process: ChildProcess;
  private readonly session: Session;
  private readonly waiting = new Map<number, (printed: string) => void>();

  constructor(root: string, title: string) {
    const env = placesUnder(root);
    this.process = spawn(process.execPath, ["-e", STAND_IN, BINARY], {
      env,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.process.on("message", ({ id, printed }: { id: number; printed: string }) => this.waiting.get(id)?.(printed));
    this.session = new ClaudeFiles(env.CLAUDE_CONFIG_DIR).session(title, { pid: this.process.pid });
  }

  /** Gives what the hook printed, once it has ended. */
  private fire(event: string, fields: object): Promise<string> {
    const { id: session_id, transcript: transcript_path, cwd } = this.session;
    const payload = JSON.stringify({ session_id, transcript_path, cwd, hook_event_name: event, ...fields });
    const id = this.waiting.size;
    this.process.send({ id, payload });
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  /** Calls a tool that needs a person, and gives the hook's decision, if it made one. */
  async asks(tool_name: string, tool_input: object, more: object = {}): Promise<Decision | undefined> {
    if (this.waiting.size === 0) await this.fire("UserPromptSubmit", { prompt: "Go on" });
    const call = { tool_name, tool_input, ...more };
    const tool_use_id = `toolu_${this.waiting.size}`;
    await this.fire("PreToolUse", { ...call, tool_use_id });
    const printed = await this.fire("PermissionRequest", call);
    const decision: Decision | undefined = printed ? JSON.parse(printed).hookSpecificOutput.decision : undefined;
    if (decision?.behavior !== "deny") await this.fire("PostToolUse", { ...call, tool_use_id });
    await this.fire("PostToolBatch", { tool_calls: [{ ...call, tool_use_id }] });
    return decision;
  }

  runs(command: string, more?: object) {
    return this.asks("Bash", { command, description: "Run a command" }, more);
  }

  stop() {
    this.process.disconnect();
  }
}

export const test = base.extend<{ agent(title: string): Agent }>({
  agent: async ({ root }, provide) => {
    const agents: Agent[] = [];
    await provide((title) => {
      const agent = new Agent(root, title);
      agents.push(agent);
      return agent;
    });
    for (const agent of agents) agent.stop();
  },
});

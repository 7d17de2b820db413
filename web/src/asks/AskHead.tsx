import { Bot, type LucideIcon, Timer } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Ask } from "../api/types";
import { REASONS } from "../card/vocabulary";
import { Visible } from "./Visible";

function titleOf({ kind, content, tool, gate }: Ask): string {
  if (gate) return `Gate: ${gate.name}`;
  if (content.type === "command") return "Run a command";
  if (content.type === "edit") return content.is_new_file ? "Create a file" : "Edit a file";
  if (content.type === "questions" && content.questions.length > 1) return `${content.questions.length} questions`;
  return content.type === "input" ? `Use ${tool.replace(/^mcp__(.+?)__/, "$1: ")}` : REASONS[kind].label;
}

/** What kind of thing is asked, by whom, and why a gate held it. */
export function AskHead({ ask, children }: { ask: Ask; children?: ReactNode }) {
  const Icon = REASONS[ask.kind].icon;
  return (
    <>
      <div className="ask-head">
        <Icon data-tone="attention" />
        <strong data-tone="attention">
          <Visible text={titleOf(ask)} />
        </strong>
        {ask.expires_at && <Countdown until={ask.expires_at} />}
        {children}
      </div>
      {ask.gate && (
        <p className="ask-why">
          <Visible text={ask.gate.why} />
        </p>
      )}
      {ask.agent && <Fact icon={Bot} text={`Subagent ${ask.agent}`} />}
    </>
  );
}

function Countdown({ until }: { until: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1_000);
    return () => clearInterval(timer);
  }, []);
  return (
    <span className="ask-countdown" role="timer" title="After that, only its terminal can answer. Time never approves.">
      <Timer />
      {Math.max(0, Math.ceil((Date.parse(until) - now) / 1_000))} s left
    </span>
  );
}

export function Fact({ icon: Icon, text }: { icon: LucideIcon; text: string }) {
  return (
    <p className="ask-fact">
      <Icon />
      <span>
        <Visible text={text} />
      </span>
    </p>
  );
}

// Pieces that the tab and the dialogs share.

import "./parts.css";
import { ArrowRight, CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { PullRequest, Schemas } from "../api/types";
import { Hint } from "../ui/Hint";
import { factsOf } from "./standing";

interface NoticeProps {
  tone?: "attention" | "wrong" | "neutral";
  icon?: LucideIcon;
  message: ReactNode;
  hint?: string | null;
  /** A button that deals with it. */
  children?: ReactNode;
}

const ICONS = { attention: TriangleAlert, wrong: CircleAlert, neutral: Info };

export function Notice({ tone = "neutral", icon: Icon = ICONS[tone], message, hint, children }: NoticeProps) {
  return (
    <div className="callout pr-notice" data-callout={tone} role={tone === "wrong" ? "alert" : "status"}>
      <Icon data-tone={tone} />
      <p>
        {message}
        {hint && (
          <span className="pr-notice-hint">
            <Hint text={hint} />
          </span>
        )}
      </p>
      {children}
    </div>
  );
}

export function Warnings({ warnings = [] }: { warnings?: Schemas["Warning"][] }) {
  const distinct = new Map(warnings.map(({ message, hint }) => [message, hint]));
  return [...distinct].map(([message, hint]) => (
    <Notice key={message} tone="attention" message={message} hint={hint} />
  ));
}

export function Branches({ from, to }: { from: string; to: string }) {
  return (
    <span className="pr-branches">
      <Ref name={from} />
      <ArrowRight role="img" aria-label="into" />
      <Ref name={to} />
    </span>
  );
}

export function Ref({ name, title = name }: { name: string; title?: string }) {
  return (
    <code className="pr-ref truncate" title={title} dir="ltr">
      {name}
    </code>
  );
}

export function Facts({ pr }: { pr: PullRequest }) {
  const facts = factsOf(pr);
  if (facts.length === 0) return null;
  return (
    <ul className="pr-facts" aria-label="Status">
      {facts.map(({ icon: Icon, tone, label }) => (
        <li key={label} className="fact" data-tone={tone}>
          <Icon data-tone={tone} />
          {label}
        </li>
      ))}
    </ul>
  );
}

import { CircleCheck, LoaderCircle, Target } from "lucide-react";
import type { Card } from "../api/types";
import { needsApproval } from "../board/order";
import { relativeTo } from "../format/paths";
import { Hint } from "../ui/Hint";
import { offerOf } from "./actions";
import { goalOf } from "./goal";
import { OfferButton } from "./OfferButton";
import { lookOf, OPERATIONS } from "./vocabulary";

/** Claude Code starts some details with the very words that stand above them, as in "rate limited · …". */
function withoutLabel(label: string, detail: string): string {
  const lead = `${label} · `.toLowerCase();
  return detail.toLowerCase().startsWith(lead) ? detail.slice(lead.length) : detail;
}

/** What is happening now. What a card asks, or what went wrong, stands out from the rest. */
export function Now({ card }: { card: Card }) {
  const { label, tone } = lookOf(card);
  const detail = card.detail && withoutLabel(label, relativeTo(card.worktree ?? card.project, card.detail));
  // A launch that stands at the trust dialog is waiting for a person, and must say so.
  if (card.operation && !card.blocked) {
    return (
      <p className="card-line" role="status">
        <LoaderCircle className="spin" data-tone="working" />
        <span className="truncate">{OPERATIONS[card.operation]}…</span>
      </p>
    );
  }
  if (card.launch_error && !card.live) return <LaunchError card={card} {...card.launch_error} />;
  if (needsApproval(card) || tone === "wrong") {
    return (
      <p className="callout" data-callout={tone}>
        <strong data-tone={tone}>{label}</strong>
        {detail && (
          <span className="callout-text" data-reason={card.reason} dir="auto">
            {detail}
          </span>
        )}
      </p>
    );
  }
  const text = card.reason === "interrupted" ? [label, detail].filter(Boolean).join(" · ") : detail;
  return text ? (
    <p className="card-now truncate" dir="auto">
      {text}
    </p>
  ) : null;
}

function LaunchError({ card, message, hint }: { card: Card; message: string; hint: string }) {
  const retry = offerOf(card, "start", "resume");
  return (
    <div className="callout launch-error" data-callout="wrong">
      <strong data-tone="wrong">{retry?.action === "resume" ? "Did not resume" : "Did not start"}</strong>
      <span className="callout-text" dir="auto">
        {relativeTo(card.project, message)}
      </span>
      <span className="callout-hint">
        <Hint text={hint} />
      </span>
      <OfferButton card={card} offer={retry} label="Try again" />
    </div>
  );
}

export function Goal({ card }: { card: Card }) {
  const condition = goalOf(card);
  if (!condition) return null;
  const [Icon, label] = card.goal?.met ? [CircleCheck, "Goal met"] : [Target, "Goal"];
  return (
    <p className="card-line card-goal">
      <Icon />
      <span className="truncate" dir="auto">
        <span className="quiet">{label}:</span> {condition}
        {card.goal?.reason && <span className="goal-reason quiet"> · {card.goal.reason}</span>}
      </span>
    </p>
  );
}

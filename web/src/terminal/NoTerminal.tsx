import { SquareTerminal } from "lucide-react";
import type { Card, CardAction } from "../api/types";
import { perform } from "../card/actions";
import { Hint } from "../ui/Hint";
import { Placeholder } from "../ui/Placeholder";
import { wantsFocus } from "./choice";

/** The ways to a terminal, of which at most one fits a card. */
const REMEDIES: { action: CardAction; label: string; title: string; text: string }[] = [
  {
    action: "take_over",
    label: "Take over",
    title: "It runs outside tmux",
    text: "Taking over closes it in its own terminal and resumes it here, with its whole conversation.",
  },
  { action: "start", label: "Start", title: "Not started yet", text: "Claude Code’s terminal appears here." },
  {
    action: "resume",
    label: "Resume",
    title: "The session is closed",
    text: "Resume it to go on where it left off.",
  },
];

/** Says why Claude Code's terminal cannot be shown, and offers what would bring it. */
export function NoTerminal({ card }: { card: Card }) {
  const remedy = REMEDIES.find(({ action }) => card.actions.includes(action));
  const obstacle = (["attach", "start", "resume", "open_shell"] as const)
    .map((action) => card.unavailable.find((other) => other.action === action))
    .find(Boolean);
  const run = (action: CardAction) => {
    wantsFocus.set(true);
    perform(card, action);
  };
  return (
    <Placeholder icon={SquareTerminal} title={remedy?.title ?? obstacle?.message ?? "No session runs on this card"}>
      <p>
        <Hint text={remedy?.text ?? obstacle?.hint} />
      </p>
      <div className="placeholder-actions">
        {remedy && (
          <button type="button" className="button primary" onClick={() => run(remedy.action)}>
            {remedy.label}
          </button>
        )}
        {card.actions.includes("open_shell") && (
          <button type="button" className="button" onClick={() => run("open_shell")}>
            Open a shell
          </button>
        )}
      </div>
    </Placeholder>
  );
}

import "./lineage.css";
import { GitFork, type LucideIcon, Redo2, Rewind } from "lucide-react";
import type { Card, CardAction, Entry } from "../api/types";
import { toast } from "../ui/toasts";
import { chooseTurn, undoCheckpoint } from "./lineage";
import { keyOf } from "./rows";

/** Below a turn. `next` is the prompt that follows it. */
export function TurnControls({ card, next }: { card: Card; next: Entry | undefined }) {
  // A row of dead buttons under every turn would only be noise.
  if (card.mounted) return null;
  const open = (purpose: "fork" | "checkpoint") => () => chooseTurn({ card, purpose, before: next && keyOf(next) });
  return (
    <div className="turn-controls">
      <Control card={card} action="fork" icon={GitFork} label="Fork from here" run={open("fork")} />
      {next && (
        <Control card={card} action="checkpoint" icon={Rewind} label="Go back to here" run={open("checkpoint")} />
      )}
    </div>
  );
}

/** Until the next prompt. After that, Undo is in the card's menu. */
export function CheckpointBar({ card }: { card: Card }) {
  if (!card.at_checkpoint) return null;
  return (
    <div className="checkpoint-bar reading-width">
      <Rewind />
      <p>Taken back to an earlier turn. Files were not changed.</p>
      <Control card={card} action="undo_checkpoint" icon={Redo2} label="Undo" run={() => undoCheckpoint(card)} />
    </div>
  );
}

const obstacleTo = (card: Card, action: CardAction) => card.unavailable.find((other) => other.action === action);

interface ControlProps {
  card: Card;
  action: CardAction;
  icon: LucideIcon;
  label: string;
  run(): void;
}

/** One that is unavailable can still be pressed, and then says why: a finger cannot hover. */
export function Control({ card, action, icon: Icon, label, run }: ControlProps) {
  const obstacle = obstacleTo(card, action);
  if (!obstacle && !card.actions.includes(action)) return null;
  const press = obstacle ? () => toast({ text: obstacle.message, hint: obstacle.hint }) : run;
  return (
    <button
      type="button"
      className="button subtle"
      aria-disabled={Boolean(obstacle)}
      title={obstacle?.message}
      onClick={press}
    >
      <Icon />
      {label}
    </button>
  );
}

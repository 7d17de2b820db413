import { Zap } from "lucide-react";
import { useEffect } from "react";
import type { Card, QueuedPrompt } from "../api/types";
import { counted } from "../format/numbers";
import { savedStore } from "../state/saved";
import { useStore } from "../state/store";

const NONE: { prompts: Pick<QueuedPrompt, "id" | "text">[] } = { prompts: [] };

/** What Claude Code has taken into its own queue. It gives only a count, so the words are those seen on their way. */
export function Held({ card }: { card: Card }) {
  const seen = savedStore(`held:${card.id}`, NONE);
  const { prompts } = useStore(seen);
  const typed = card.queue.prompts.find(({ sending, now }) => sending && now);
  useEffect(() => {
    if (typed && !prompts.some(({ id }) => id === typed.id))
      seen.set({ prompts: [...prompts, { id: typed.id, text: typed.text }] });
    else if (!typed && card.queued === 0 && prompts.length > 0) seen.set(NONE);
  }, [seen, prompts, typed, card.queued]);
  if (card.queued === 0) return null;

  const handed = prompts.filter(({ id }) => !card.queue.prompts.some((waiting) => waiting.id === id));
  return (
    <div className="outgoing" role="status">
      <p className="card-line">
        <Zap />
        <span>Claude Code holds {counted(card.queued, "prompt")}, to read after the step that is running.</span>
      </p>
      {handed.slice(-card.queued).map(({ id, text }) => (
        <p key={id} className="queue-text held-text" dir="auto">
          {text}
        </p>
      ))}
    </div>
  );
}

import "./prompts.css";
import { CircleAlert, LoaderCircle } from "lucide-react";
import type { Card } from "../api/types";
import { useStore } from "../state/store";
import { isSharedTask } from "../team/hub";
import { Held } from "./Held";
import { awaited, deliver, outbox, takeBack } from "./outbox";
import { Queue } from "./Queue";
import { ReplyBox } from "./ReplyBox";

/** All that is on its way to Claude, under the conversation. */
export function Composer({ card }: { card: Card }) {
  if (isSharedTask(card)) return null;
  return (
    <div className="composer reading-width">
      <Held card={card} />
      <Queue card={card} />
      <Outbox card={card} />
      <ReplyBox card={card} />
    </div>
  );
}

function Outbox({ card }: { card: Card }) {
  const { prompts } = useStore(outbox(card.id));
  const keys = useStore(awaited);
  return prompts.map((prompt) =>
    keys.includes(prompt.key) ? (
      card.queue.prompts.length === 0 && (
        <p key={prompt.key} className="card-line outgoing" role="status">
          <LoaderCircle className="spin" data-tone="working" />
          <span className="truncate">Sending: {prompt.text}</span>
        </p>
      )
    ) : (
      <div key={prompt.key} className="reply-obstacle" role="alert">
        <CircleAlert data-tone="wrong" />
        <p>
          andon did not confirm this prompt. Trying again cannot send it twice.
          <span className="queue-text quiet">{prompt.text}</span>
        </p>
        <button type="button" className="button" onClick={() => takeBack(card.id, prompt)}>
          Edit
        </button>
        <button type="button" className="button" onClick={() => deliver(card.id, prompt)}>
          Try again
        </button>
      </div>
    ),
  );
}

import { MessageSquare } from "lucide-react";
import { type FormEvent, useRef, useState } from "react";
import { client, newUuid, once } from "../api/client";
import { asFailure } from "../api/failure";
import type { Card } from "../api/types";
import { counted } from "../format/numbers";
import { remember } from "../live/cards";
import { whyNotSend } from "../prompts/forecast";
import { type Store, useStore } from "../state/store";
import { Keys } from "../ui/Keys";
import { TextArea } from "../ui/TextArea";
import { toast } from "../ui/toasts";
import { type Anchor, change, commentsOf, type Draft, forget, written } from "./comments";
import type { ChangedFile } from "./lines";

interface Props {
  card: Card;
  draft: Store<Draft>;
  files: ChangedFile[];
  onShow(anchor: Anchor): void;
}

export function ReviewBar({ card, draft, files, onShow }: Props) {
  const now = useStore(draft);
  const [sending, setSending] = useState(false);
  const shown = useRef(0);
  /** The same review keeps its key, so that sending it again after a lost answer cannot double it. */
  const attempt = useRef({ draft: now, key: newUuid() });
  const comments = written(now);
  if (now.anchors.length === 0 && !now.summary) return null;

  const obstacle = whyNotSend(card);
  const canSend = !obstacle && !sending && (comments.length > 0 || now.summary.trim() !== "");

  async function send(event: FormEvent) {
    event.preventDefault();
    if (obstacle) toast({ text: `${obstacle.message}.`, hint: obstacle.hint });
    if (!canSend) return;
    if (attempt.current.draft !== now) attempt.current = { draft: now, key: newUuid() };
    const body = { summary: now.summary, comments: commentsOf(now, files), now: false };
    setSending(true);
    try {
      const delivery = await once(
        (header) => client.POST("/api/cards/{card}/reviews", { params: { path: { card: card.id }, header }, body }),
        attempt.current.key,
      );
      remember(delivery.card);
      // What was typed while it was on its way stays.
      forget(
        draft,
        now.anchors.map(({ id }) => id).filter((id) => draft.get().texts[id] === now.texts[id]),
      );
      if (draft.get().summary === now.summary) change(draft, { summary: "" });
      toast(delivery.sent ? { text: "Claude has the review." } : { text: "The review is queued.", hint: delivery.why });
    } catch (error) {
      const { message, hint } = asFailure(error);
      toast({ text: `The review was not sent: ${message}`, hint, failed: true });
    }
    setSending(false);
  }

  function showNext() {
    const next = now.anchors[shown.current++ % now.anchors.length];
    if (next) onShow(next);
  }

  return (
    <form className="diff-review" aria-label="Review" onSubmit={send}>
      <TextArea
        className="diff-field"
        aria-label="Summary of the review"
        placeholder="Add a summary, if you like"
        value={now.summary}
        onChange={({ target }) => change(draft, { summary: target.value })}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.metaKey || event.ctrlKey) && !event.nativeEvent.isComposing)
            void send(event);
        }}
      />
      <div className="diff-review-actions">
        <button type="button" className="button subtle" title="Go to the next comment" onClick={showNext}>
          <MessageSquare />
          {counted(comments.length, "comment")}
        </button>
        <span className="quiet truncate">{obstacle?.message}</span>
        <Keys binding="Mod+Enter" />
        <button type="submit" className="button primary" aria-disabled={!canSend}>
          {sending ? "Sending…" : "Send to Claude"}
        </button>
      </div>
    </form>
  );
}

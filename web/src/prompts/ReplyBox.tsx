import { CornerDownLeft, Lock, Zap } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import type { Card } from "../api/types";
import { offerOf } from "../card/actions";
import { OfferButton } from "../card/OfferButton";
import { bindingOf } from "../commands/bindings";
import { hasTouchKeyboard, isApple } from "../state/environment";
import { useStore } from "../state/store";
import { Hint } from "../ui/Hint";
import { TextArea } from "../ui/TextArea";
import { isBlank, replyDraft } from "./draft";
import { replyWanted } from "./focus";
import { forecast, isUnstarted } from "./forecast";
import { AttachButton, Images, useImageIntake } from "./Images";
import { sendDraft } from "./outbox";

export function ReplyBox({ card }: { card: Card }) {
  const draft = replyDraft(card.id);
  const words = useStore(draft);
  const intake = useImageIntake((id) =>
    draft.set({ ...draft.get(), images: [...new Set([...draft.get().images, id])] }),
  );
  const field = useRef<HTMLTextAreaElement>(null);

  const wanted = useStore(replyWanted, (id) => id === card.id);
  useEffect(() => {
    if (!wanted) return;
    field.current?.focus();
    replyWanted.set("");
  }, [wanted]);

  const allowed = card.actions.includes("send");
  const ready = allowed && !isBlank(words) && intake.uploading === 0;
  const { verb, note, canHurry, jumps } = forecast(card);

  function send(now: boolean) {
    if (ready) void sendDraft(card.id, jumps ?? (now && canHurry));
    field.current?.focus();
  }
  function onKeyDown(event: KeyboardEvent) {
    const key = bindingOf(event.nativeEvent);
    if (key === "Escape") field.current?.closest<HTMLElement>(".detail")?.focus();
    else if (key === "Mod+Enter" || (key === "Enter" && !event.shiftKey && !hasTouchKeyboard))
      send(key === "Mod+Enter");
    else return;
    event.preventDefault();
  }

  return (
    <>
      <Obstacle card={card} />
      {(allowed || words.text !== "" || words.images.length > 0) && (
        <div className="reply-box" {...intake.zone}>
          <Images
            ids={words.images}
            uploading={intake.uploading}
            onChange={(images) => draft.set({ ...words, images })}
          />
          <TextArea
            ref={field}
            aria-label="Prompt"
            placeholder={isUnstarted(card) ? "Add a prompt to follow the task…" : "Write to Claude…"}
            value={words.text}
            onChange={({ target }) => draft.set({ ...words, text: target.value })}
            onKeyDown={onKeyDown}
          />
          <div className="reply-foot">
            <AttachButton onPick={intake.add} />
            <span className="reply-note">{allowed && note}</span>
            {allowed && canHurry && (
              <button
                type="button"
                className="button"
                aria-disabled={!ready}
                title={`Send it at once, even into a running turn (${isApple ? "⌘" : "Ctrl"}+Enter)`}
                onClick={() => send(true)}
              >
                <Zap className="wide-only" />
                Send now
              </button>
            )}
            <button
              type="button"
              className="button primary"
              aria-disabled={!ready}
              title={`${verb} (Enter)`}
              onClick={() => send(false)}
            >
              {verb}
              <CornerDownLeft className="wide-only" />
            </button>
          </div>
        </div>
      )}
    </>
  );
}

function Obstacle({ card }: { card: Card }) {
  const why = card.unavailable.find(({ action }) => action === "send");
  if (!why) return null;
  const takeOver = offerOf(card, "take_over");
  const couldHelp = !card.mounted && takeOver?.why?.message !== why.message;
  return (
    <div className="reply-obstacle">
      <Lock />
      <p>
        {why.message}.{" "}
        <span className="quiet">
          <Hint text={why.hint} />
        </span>
      </p>
      {couldHelp && <OfferButton card={card} offer={takeOver} />}
    </div>
  );
}

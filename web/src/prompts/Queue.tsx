import { ArrowDown, ArrowUp, Image, LoaderCircle, Pause, Pencil, Play, Trash2, Zap } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import type { Card, QueuedPrompt, QueueEdit } from "../api/types";
import { placeBeside } from "../board/order";
import { editCard } from "../card/edit";
import { bindingOf } from "../commands/bindings";
import { hasTouchKeyboard } from "../state/environment";
import { savedStore } from "../state/saved";
import { useStore } from "../state/store";
import { IconButton } from "../ui/IconButton";
import { TextArea } from "../ui/TextArea";
import { toast } from "../ui/toasts";
import { putBack, replyDraft } from "./draft";

const editQueue = (card: Card, edit: QueueEdit) => editCard(card, { type: "queue", edit });

/** The prompt that was opened for editing on this page. One held from elsewhere must not take the focus. */
let opened = "";

export function Queue({ card }: { card: Card }) {
  const { prompts, paused, waiting } = card.queue;
  if (prompts.length === 0) return null;
  return (
    <section className="queue" aria-label="Queue">
      <header>
        <h3>
          {paused ? <span data-tone="attention">Paused</span> : "Queued"}{" "}
          <span className="count">{prompts.length}</span>
        </h3>
        <p role="status">{paused ?? waiting}</p>
        {/* Resuming would end the edit, and send the words from before it. */}
        {!prompts[0]?.held && (
          <button
            type="button"
            className={paused ? "button" : "button subtle"}
            aria-label={paused ? "Resume the queue" : "Pause the queue"}
            onClick={() => editQueue(card, { op: paused ? "resume" : "pause" })}
          >
            {paused ? <Play /> : <Pause />}
            {paused ? "Resume" : "Pause"}
          </button>
        )}
      </header>
      <ol>
        {prompts.map((prompt) => (
          <li key={prompt.id}>
            {prompt.held ? <Editor card={card} prompt={prompt} /> : <Row card={card} prompt={prompt} />}
          </li>
        ))}
      </ol>
    </section>
  );
}

function Row({ card, prompt }: { card: Card; prompt: QueuedPrompt }) {
  const ids = card.queue.prompts.map(({ id }) => id);
  const [above, below] = [-1, 1].map((by) => ids[ids.indexOf(prompt.id) + by]);

  function move(other: string | undefined, edge: "top" | "bottom") {
    if (other)
      void editQueue(card, { op: "move", prompt: prompt.id, before: placeBeside(ids, prompt.id, other, edge) });
  }
  function edit() {
    opened = prompt.id;
    void editQueue(card, { op: "hold", prompt: prompt.id });
  }
  async function remove() {
    if (!(await editQueue(card, { op: "remove", prompt: prompt.id }))) return;
    toast({
      text: "Removed the prompt from the queue.",
      hint: "Undo puts it in the reply box.",
      undo: () => putBack(replyDraft(card.id), prompt),
    });
  }

  return (
    <>
      <p className="queue-text" dir="auto">
        {prompt.text}
      </p>
      {prompt.images.length > 0 && (
        <span className="chip">
          <Image role="img" aria-label="Images" />
          {prompt.images.length}
        </span>
      )}
      {prompt.now && !prompt.sending && (
        <span className="chip" title="It goes out as soon as it can be typed, even into a running turn">
          Goes first
        </span>
      )}
      {prompt.sending ? (
        <span className="card-line">
          <LoaderCircle className="spin" data-tone="working" />
          Sending…
        </span>
      ) : (
        <div className="queue-controls">
          {ids.length > 1 && (
            <>
              <IconButton icon={ArrowUp} label="Move up" aria-disabled={!above} onClick={() => move(above, "top")} />
              <IconButton
                icon={ArrowDown}
                label="Move down"
                aria-disabled={!below}
                onClick={() => move(below, "bottom")}
              />
            </>
          )}
          <IconButton icon={Pencil} label="Edit" onClick={edit} />
          {card.live && !prompt.now && (
            <IconButton
              icon={Zap}
              label="Send now"
              onClick={() => editQueue(card, { op: "send_now", prompt: prompt.id })}
            />
          )}
          <IconButton icon={Trash2} label="Remove" onClick={remove} />
        </div>
      )}
    </>
  );
}

/** The server holds the prompt back for as long as this shows, also across a reload. */
function Editor({ card, prompt }: { card: Card; prompt: QueuedPrompt }) {
  const unsaved = savedStore<{ text?: string }>(`queued:${card.id}:${prompt.id}`, {});
  const text = useStore(unsaved).text ?? prompt.text;
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (opened === prompt.id) field.current?.focus();
  }, [prompt.id]);

  async function release(changed?: string) {
    opened = "";
    field.current?.closest<HTMLElement>(".detail")?.focus();
    if (await editQueue(card, { op: "release", prompt: prompt.id, text: changed })) unsaved.set({});
  }
  function onKeyDown(event: KeyboardEvent) {
    const key = bindingOf(event.nativeEvent);
    if (key === "Escape") void release();
    else if (key === "Mod+Enter" || (key === "Enter" && !event.shiftKey && !hasTouchKeyboard)) void release(text);
    else return;
    event.preventDefault();
  }

  return (
    <div className="reply-box">
      <TextArea
        ref={field}
        aria-label="Queued prompt"
        value={text}
        onChange={({ target }) => unsaved.set({ text: target.value })}
        onKeyDown={onKeyDown}
      />
      <div className="reply-foot">
        <span className="reply-note">It waits while you edit.</span>
        <button type="button" className="button" onClick={() => release()}>
          Cancel
        </button>
        <button type="button" className="button primary" onClick={() => release(text)}>
          Save
        </button>
      </div>
    </div>
  );
}

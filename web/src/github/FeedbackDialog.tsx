import { useCallback, useEffect, useMemo, useRef } from "react";
import { api, newUuid } from "../api/client";
import type { Card, FeedbackKind, PullRequest } from "../api/types";
import { useResource } from "../api/use-resource";
import { spellUnseen } from "../asks/marks";
import { remember } from "../live/cards";
import { forecast, whyNotSend } from "../prompts/forecast";
import { useSaving } from "../settings/use-saving";
import { savedStore } from "../state/saved";
import { useStore } from "../state/store";
import { CopyButton } from "../ui/CopyButton";
import { toast } from "../ui/toasts";
import { nameOf } from "./choice";
import { closeAfter, DialogForm } from "./DialogForm";
import { Notice, Warnings } from "./parts";
import { requests } from "./requests";

const SUBJECTS = { checks: "failing checks", threads: "review comments" };

/** `original` is the prompt that `text` was made from. */
const UNEDITED: { text?: string; original?: string } = {};

interface Props {
  card: Card;
  pr: PullRequest;
  about: FeedbackKind;
}

/** A prompt made from a stranger's text, to read and edit before it is sent. Closing it keeps the edits. */
export function FeedbackDialog({ card, pr, about }: Props) {
  const load = useCallback(() => requests.feedback(card.id, pr.url, about), [card.id, pr.url, about]);
  const { data, failure, refresh } = useResource(load, 0);
  const written = useMemo(() => data && spellUnseen(data.text), [data]);
  const saved = savedStore(`feedback:${card.id}:${about}:${pr.url}`, UNEDITED);
  const edited = useStore(saved);
  const text = edited.text ?? written;
  const sending = useSaving("The prompt was not sent");
  /** The same text keeps its key, so that sending it again after a lost answer cannot double it. */
  const attempt = useRef({ text, key: newUuid() });

  const field = useRef<HTMLTextAreaElement>(null);
  const hasText = text !== undefined;
  useEffect(() => {
    if (!hasText) return;
    // It is read from the top.
    field.current?.setSelectionRange(0, 0);
    field.current?.focus();
  }, [hasText]);

  const { verb, note, jumps = false } = forecast(card);
  const obstacle = whyNotSend(card);

  async function send() {
    if (attempt.current.text !== text) attempt.current = { text, key: newUuid() };
    const delivery = await closeAfter(
      api.send(card.id, { text: text ?? "", images: [], now: jumps }, attempt.current.key),
    );
    remember(delivery.card);
    if (saved.get().text === text) saved.set(UNEDITED);
    toast(
      delivery.sent
        ? { text: `Claude has the ${SUBJECTS[about]}.` }
        : { text: "The prompt is queued.", hint: delivery.why },
    );
  }
  function edit(next: string) {
    saved.set(next === written ? UNEDITED : { text: next, original: edited.original ?? written });
  }
  function startOver() {
    saved.set(UNEDITED);
    toast({ text: "Discarded your edits.", undo: () => saved.set(edited) });
  }

  return (
    <DialogForm
      title={`Send the ${SUBJECTS[about]} of ${nameOf(card, pr)}`}
      wide
      loading={!hasText && (about === "checks" ? "Reading the logs…" : "Reading the threads…")}
      unread={failure}
      reread={refresh}
      refusal={sending.failure}
      note={!obstacle && note}
      verb={verb}
      isReady={!obstacle && Boolean(text?.trim())}
      isBusy={sending.stage === "busy"}
      submit={() => sending.attempt(send)}
    >
      {hasText && (
        <>
          <p className="modal-text">Others wrote parts of this, and Claude may act on any of it. Read it first.</p>
          <div className="pr-prompt">
            <textarea
              ref={field}
              className="setting-field"
              data-code
              aria-label="Prompt"
              spellCheck={false}
              value={text}
              onChange={({ target }) => edit(target.value)}
            />
            <CopyButton text={text} label="Copy the prompt" />
          </div>
        </>
      )}
      {edited.text !== undefined && written !== undefined && edited.original !== written && (
        <Notice tone="attention" message="This is your earlier edit. GitHub has newer things to say.">
          <button type="button" className="button" onClick={startOver}>
            Start over
          </button>
        </Notice>
      )}
      <Warnings warnings={[...(data?.warnings ?? []), ...(obstacle ? [obstacle] : [])]} />
    </DialogForm>
  );
}

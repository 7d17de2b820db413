import { MessageSquareX } from "lucide-react";
import { type ComponentProps, type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useRef } from "react";
import type { Answer, Ask, AskQuestion } from "../api/types";
import { bindingOf } from "../commands/bindings";
import { cards } from "../live/cards";
import { hasTouchKeyboard } from "../state/environment";
import { useStore } from "../state/store";
import { Hint } from "../ui/Hint";
import { Keys } from "../ui/Keys";
import { TextArea } from "../ui/TextArea";
import { ALLOW, answer, DENY, tellNotReady } from "./answer";
import { ALWAYS, KEYS, startDenying } from "./controls";
import { changeDraft, denialIn, focusWanted, useDraft } from "./drafts";
import { unsettleAll } from "./sight";
import { Visible } from "./Visible";

/** One view of one ask. */
export interface Asking {
  ask: Ask;
  /** It holds still, and the page is connected. */
  isReady: boolean;
  /** Of the views of this ask, this is the one that a key means. */
  isNearest: boolean;
}

type ButtonProps = { asking: Asking; gives: Answer; binding?: string } & ComponentProps<"button">;

export function AnswerButton({ asking, gives, binding, className = "button", children, ...rest }: ButtonProps) {
  function press({ detail }: MouseEvent) {
    // The second click of a double click was meant for whatever stood here before.
    if (detail > 1) return;
    if (asking.isReady) void answer(asking.ask, gives);
    else tellNotReady();
  }
  return (
    <button
      type="button"
      className={className}
      aria-disabled={!asking.isReady}
      onClick={press}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
      {...rest}
    >
      {children}
      {binding && <KeyHint binding={binding} />}
    </button>
  );
}

export function KeyHint({ binding }: { binding: string }) {
  return (
    <span className="ask-key" aria-hidden>
      <Keys binding={binding} />
    </span>
  );
}

export function AllowButton({ asking }: { asking: Asking }) {
  return (
    <AnswerButton asking={asking} gives={ALLOW} binding={KEYS.allow} className="button primary">
      {asking.ask.kind === "plan" ? "Approve" : "Allow"}
    </AnswerButton>
  );
}

/** The rules are the button, so they cannot be chosen unseen. */
export function AlwaysButton({ asking }: { asking: Asking }) {
  return (
    <AnswerButton asking={asking} gives={ALWAYS} binding={KEYS.always} className="ask-choice ask-always">
      <span>
        Always allow{" "}
        {asking.ask.always.map((rule) => (
          <code key={rule}>
            <Visible text={rule} />
          </code>
        ))}
      </span>
    </AnswerButton>
  );
}

export function OptionText({ label, description }: AskQuestion["options"][number]) {
  return (
    <span dir="auto">
      <Visible text={label} />
      {description && description !== label && (
        <small>
          <Visible text={description} />
        </small>
      )}
    </span>
  );
}

/** The options of a question that one choice answers. */
export function OptionButtons({ asking, question }: { asking: Asking; question: AskQuestion }) {
  return question.options.map((option, index) => (
    <AnswerButton
      // biome-ignore lint/suspicious/noArrayIndexKey: options never move, and their labels may be equal
      key={index}
      asking={asking}
      gives={{ type: "reply", answers: [[option.label]] }}
      binding={String(index + 1)}
      className="ask-choice"
      data-option
    >
      <OptionText {...option} />
    </AnswerButton>
  ));
}

export function DenyButtons({ asking }: { asking: Asking }) {
  const { ask } = asking;
  if (ask.kind === "plan") {
    return (
      <button type="button" className="button" onClick={() => startDenying(ask)}>
        Send back…
        <KeyHint binding={KEYS.explain} />
      </button>
    );
  }
  const verb = ask.kind === "question" ? "Decline" : "Deny";
  return (
    <span className="ask-deny">
      <AnswerButton asking={asking} gives={DENY} binding={KEYS.deny}>
        {verb}
      </AnswerButton>
      <button
        type="button"
        className="button"
        aria-label={`${verb} with a message`}
        title={`${verb} with a message (Shift+M)`}
        onClick={() => startDenying(ask)}
      >
        <MessageSquareX />
      </button>
    </span>
  );
}

/** Runs `take` when a key or a button has asked for the focus to go to this ask. */
export function useWantedFocus({ ask, isNearest }: Asking, take: () => void) {
  const isWanted = useStore(focusWanted, (id) => isNearest && id === ask.id);
  useEffect(() => {
    if (!isWanted) return;
    take();
    focusWanted.set("");
  });
}

/** Whether a key in a text field means "send". */
export function sends(event: KeyboardEvent): boolean {
  const key = bindingOf(event.nativeEvent);
  if (key !== "Mod+Enter" && (key !== "Enter" || event.shiftKey || hasTouchKeyboard)) return false;
  event.preventDefault();
  return !event.repeat;
}

/** Shows `children`, the usual answers, until the person starts to write a denial. */
export function OrDenial({ asking, children }: { asking: Asking; children: ReactNode }) {
  const { denying } = useDraft(asking.ask.id);
  const why = useStore(cards, (all) =>
    all.get(asking.ask.card_id)?.unavailable.find(({ action }) => action === "answer"),
  );
  if (why) {
    return (
      <p className="ask-elsewhere">
        {why.message}. <Hint text={why.hint} />
      </p>
    );
  }
  return denying ? <Denial asking={asking} /> : children;
}

function Denial({ asking }: { asking: Asking }) {
  const { ask } = asking;
  const draft = useDraft(ask.id);
  const field = useRef<HTMLTextAreaElement>(null);
  useWantedFocus(asking, () => field.current?.focus());

  const denial = denialIn(draft);
  const isPlan = ask.kind === "plan";
  function cancel() {
    field.current?.closest<HTMLElement>(".ask")?.focus();
    changeDraft(ask.id, { denying: false });
    unsettleAll();
  }
  function onKeyDown(event: KeyboardEvent) {
    if (bindingOf(event.nativeEvent) === "Escape") {
      event.preventDefault();
      cancel();
    } else if (sends(event)) void answer(ask, denial);
  }
  return (
    <>
      <div className="ask-field">
        <TextArea
          ref={field}
          aria-label={isPlan ? "Feedback on the plan" : "Message for Claude"}
          placeholder={isPlan ? "What should change?" : "Tell Claude why, or what to do…"}
          value={draft.message}
          onChange={({ target }) => changeDraft(ask.id, { message: target.value })}
          onKeyDown={onKeyDown}
          onContextMenu={(event) => event.stopPropagation()}
        />
      </div>
      <div className="ask-buttons">
        <AnswerButton asking={asking} gives={denial} binding="Enter" className="button primary">
          {isPlan ? "Send back" : ask.kind === "question" ? "Decline" : "Deny"}
        </AnswerButton>
        <button type="button" className="button" onClick={cancel}>
          Cancel
        </button>
      </div>
    </>
  );
}

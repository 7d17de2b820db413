// biome-ignore-all lint/suspicious/noArrayIndexKey: questions and options never move, and may be equal

import { type KeyboardEvent, useId, useRef } from "react";
import type { AskQuestion } from "../api/types";
import { bindingOf } from "../commands/bindings";
import { TextArea } from "../ui/TextArea";
import { AnswerButton, type Asking, KeyHint, OptionButtons, OptionText, sends, useWantedFocus } from "./Answers";
import { answer } from "./answer";
import { answersIn, changeDraft, useDraft } from "./drafts";
import { soleChoice } from "./excerpt";
import { Visible } from "./Visible";

interface Props {
  asking: Asking;
  questions: AskQuestion[];
}

function useReply({ asking, questions }: Props) {
  const answers = answersIn(useDraft(asking.ask.id), questions);
  return { reply: { type: "reply", answers } as const, missing: answers.filter(({ length }) => length === 0).length };
}

export function SendAnswers(props: Props) {
  const { asking, questions } = props;
  const { reply, missing } = useReply(props);
  const total = questions.length;
  return (
    <AnswerButton asking={asking} gives={reply} className="button primary" disabled={missing > 0}>
      {total > 1 && missing > 0 ? `${total - missing} of ${total} answered` : `Send answer${total > 1 ? "s" : ""}`}
    </AnswerButton>
  );
}

export function Questions(props: Props) {
  const { asking, questions } = props;
  const { reply, missing } = useReply(props);
  const { denying } = useDraft(asking.ask.id);
  const list = useRef<HTMLDivElement>(null);
  const parts = () => [...(list.current?.querySelectorAll<HTMLElement>(".ask-question") ?? [])];
  useWantedFocus({ ...asking, isNearest: asking.isNearest && !denying }, () => parts()[0]?.focus());

  /** Sends, or else goes to the first question that lacks an answer. */
  function submit() {
    if (missing === 0) void answer(asking.ask, reply);
    else parts()[reply.answers.findIndex(({ length }) => length === 0)]?.focus();
  }
  return (
    <div ref={list} className="ask-questions">
      {questions.map((question, index) => (
        <Question key={index} asking={asking} question={question} index={index} submit={submit} />
      ))}
    </div>
  );
}

function Question({
  asking,
  question,
  index,
  submit,
}: {
  asking: Asking;
  question: AskQuestion;
  index: number;
  submit(): void;
}) {
  const { ask } = asking;
  const { chosen, typed } = useDraft(ask.id);
  const name = useId();
  const ticked = chosen[index] ?? [];

  function tick(label: string) {
    const others = question.multiple ? ticked.filter((other) => other !== label) : [];
    const next = question.multiple && ticked.includes(label) ? others : [...others, label];
    changeDraft(ask.id, { chosen: { ...chosen, [index]: next } });
  }
  function type(text: string) {
    changeDraft(ask.id, {
      typed: { ...typed, [index]: text },
      chosen: question.multiple ? chosen : { ...chosen, [index]: [] },
    });
  }
  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const key = bindingOf(event.nativeEvent);
    if (event.target instanceof HTMLTextAreaElement) {
      if (key === "Escape") {
        event.preventDefault();
        event.currentTarget.focus();
      } else if (sends(event)) submit();
    } else if (key && /^[1-9]$/.test(key)) {
      event.preventDefault();
      if (!event.repeat) event.currentTarget.querySelectorAll<HTMLElement>("[data-option]")[Number(key) - 1]?.click();
    } else if (!(event.target instanceof HTMLButtonElement) && sends(event)) submit();
  }

  return (
    <fieldset className="ask-question" tabIndex={-1} aria-labelledby={name} onKeyDown={onKeyDown}>
      <p id={name} className="ask-prose" dir="auto">
        {question.header && (
          <span className="chip">
            <Visible text={question.header} />
          </span>
        )}
        <Visible text={question.question} />
        {question.multiple && <span className="quiet"> Choose any.</span>}
      </p>
      {soleChoice(ask) ? (
        <OptionButtons asking={asking} question={question} />
      ) : (
        question.options.map((option, position) => (
          <label key={position} className="ask-choice">
            <input
              type={question.multiple ? "checkbox" : "radio"}
              name={name}
              checked={ticked.includes(option.label)}
              onChange={() => tick(option.label)}
              data-option
            />
            <OptionText {...option} />
            <KeyHint binding={String(position + 1)} />
          </label>
        ))
      )}
      <div className="ask-field" data-unused={!question.multiple && ticked.length > 0}>
        <TextArea
          aria-label="Your own answer"
          placeholder="Something else…"
          value={typed[index] ?? ""}
          onChange={({ target }) => type(target.value)}
        />
      </div>
    </fieldset>
  );
}

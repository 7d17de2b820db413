import "./asks.css";
import { Ellipsis, FileText, Folder, Wrench } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { Ask, Card } from "../api/types";
import { route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { AllowButton, AlwaysButton, DenyButtons, OptionButtons, OrDenial } from "./Answers";
import { AskHead, Fact } from "./AskHead";
import { showWhole, startAnswering } from "./controls";
import { clip, excerptOf, optionsFit, soleChoice, within } from "./excerpt";
import { useSight } from "./sight";
import { Visible } from "./Visible";

/** A card's first ask. It can be approved here only if all of it shows here. */
export function CardAsk({ card, ask, aside }: { card: Card; ask: Ask; aside: ReactNode }) {
  const { text, rest } = useMemo(() => excerptOf(ask), [ask]);
  const question = soleChoice(ask);
  const isQuestion = ask.kind === "question";
  const isWhole = rest === null && (!isQuestion || (question !== undefined && optionsFit(question)));
  const showsRules = isWhole && ask.always.length > 0 && clip(ask.always.join("\n")).rest === null;
  const { ref, isLive, isReady } = useSight(ask.id, showsRules ? "rules" : isWhole ? "content" : "part");
  const asking = { ask, isReady, isNearest: useStore(route, (now) => now.card !== card.id) };
  const { content, cwd } = ask;

  return (
    <fieldset ref={ref} className="ask on-card" aria-label="Ask" tabIndex={-1} data-live={isLive}>
      <AskHead ask={ask}>
        {card.asks.length > 1 && <span className="count">1 of {card.asks.length}</span>}
        {aside}
      </AskHead>
      {content.type === "edit" && (
        <Fact icon={FileText} text={within(card.worktree ?? card.project ?? "", content.path)} />
      )}
      {content.type === "input" && ask.gate && <Fact icon={Wrench} text={ask.tool} />}
      {text && <Text type={content.type} text={text} />}
      {rest && (
        <p className="ask-fact ask-rest">
          <Ellipsis />
          {rest} not shown
        </p>
      )}
      {content.type === "command" && cwd !== (card.worktree ?? card.project) && <Fact icon={Folder} text={cwd} />}
      <OrDenial asking={asking}>
        {isWhole && question && <OptionButtons asking={asking} question={question} />}
        <div className="ask-buttons">
          {isQuestion ? (
            <button type="button" className={`button ${isWhole ? "subtle" : ""}`} onClick={() => startAnswering(ask)}>
              {isWhole ? "Something else…" : "Answer…"}
            </button>
          ) : (
            <>
              {isWhole ? (
                <AllowButton asking={asking} />
              ) : (
                <button type="button" className="button" onClick={() => showWhole(ask)}>
                  {ask.kind === "plan" ? "Read it all" : "Show all"}
                </button>
              )}
              <DenyButtons asking={asking} />
            </>
          )}
        </div>
        {showsRules && <AlwaysButton asking={asking} />}
      </OrDenial>
    </fieldset>
  );
}

function Text({ type, text }: { type: Ask["content"]["type"]; text: string }) {
  if (type === "plan" || type === "questions") {
    return (
      <p className="ask-prose" dir="auto">
        <Visible text={text} />
      </p>
    );
  }
  if (type !== "edit") {
    return (
      <pre className="ask-code">
        <Visible text={text} isCommand={type === "command"} />
      </pre>
    );
  }
  return (
    <pre className="ask-code diff">
      {text.split("\n").map((line, index) => {
        const Tag = line[0] === "+" ? "ins" : "del";
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: the lines never move, and may be equal
          <Tag key={index}>
            <Visible text={line.slice(1)} />
          </Tag>
        );
      })}
    </pre>
  );
}

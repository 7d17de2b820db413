import { ArrowDown, ChevronsDownUp, ChevronsUpDown, FileText, Folder, WifiOff, Wrench } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Ask, Card } from "../api/types";
import { useStore } from "../state/store";
import { Hint } from "../ui/Hint";
import { IconButton } from "../ui/IconButton";
import { AllowButton, AlwaysButton, AnswerButton, type Asking, DenyButtons, OrDenial } from "./Answers";
import { AskContent } from "./AskContent";
import { AskHead, Fact } from "./AskHead";
import { ACCEPT_EDITS, foldedAsk, KEYS } from "./controls";
import { Questions, SendAnswers } from "./Questions";
import { useSight } from "./sight";
import { Visible } from "./Visible";

/** The asks of the open card, above its tabs. */
export function OpenAsks({ card }: { card: Card }) {
  const folded = useStore(foldedAsk);
  return (
    <div className="detail-asks">
      {card.asks.map((ask) =>
        ask.id === folded ? (
          <div key={ask.id} className="ask whole">
            <AskHead ask={ask}>
              <IconButton icon={ChevronsUpDown} label="Show what is asked" onClick={() => foldedAsk.set("")} />
            </AskHead>
          </div>
        ) : (
          <WholeAsk key={ask.id} ask={ask} isNearest>
            <IconButton icon={ChevronsDownUp} label="Fold what is asked" onClick={() => foldedAsk.set(ask.id)} />
          </WholeAsk>
        ),
      )}
    </div>
  );
}

/** All of an ask, with all its answers. `children` end its first line. */
export function WholeAsk({ ask, isNearest, children }: { ask: Ask; isNearest: boolean; children?: ReactNode }) {
  const { ref, isLive, isReady } = useSight(ask.id, "rules");
  const asking = { ask, isReady, isNearest };
  const { content } = ask;
  return (
    <fieldset ref={ref} className="ask whole" aria-label="Ask" tabIndex={-1} data-live={isLive} data-kind={ask.kind}>
      <AskHead ask={ask}>{children}</AskHead>
      {content.type === "edit" && <Fact icon={FileText} text={content.path} />}
      {content.type === "input" && ask.gate && <Fact icon={Wrench} text={ask.tool} />}
      <Scroller isFramed={content.type !== "questions"}>
        {content.type === "questions" ? (
          <Questions asking={asking} questions={content.questions} />
        ) : (
          <AskContent content={content} />
        )}
      </Scroller>
      {(content.type === "command" || content.type === "input") && (
        <div className="ask-context">
          <Fact icon={Folder} text={ask.cwd} />
          {content.type === "command" && content.description && (
            <p className="ask-description" dir="auto">
              Claude says: <Visible text={content.description} />
            </p>
          )}
        </div>
      )}
      <OrDenial asking={asking}>
        <Buttons asking={asking} />
      </OrDenial>
      {!isLive && <Fact icon={WifiOff} text="Answering needs a connection to andon." />}
    </fieldset>
  );
}

function Buttons({ asking }: { asking: Asking }) {
  const { content, always } = asking.ask;
  return (
    <div className="ask-buttons">
      {content.type === "questions" ? (
        <SendAnswers asking={asking} questions={content.questions} />
      ) : (
        <AllowButton asking={asking} />
      )}
      {content.type === "plan" && (
        <AnswerButton
          asking={asking}
          gives={ACCEPT_EDITS}
          binding={KEYS.always}
          className="button ask-accept-edits"
          title="Claude then edits files without asking, for the rest of this session"
        >
          Approve and accept edits
        </AnswerButton>
      )}
      <DenyButtons asking={asking} />
      {always.length > 0 && <AlwaysButton asking={asking} />}
    </div>
  );
}

/** Says so for as long as some of its content is below the edge. A phone shows no scroll bar. */
function Scroller({ isFramed, children }: { isFramed: boolean; children: ReactNode }) {
  const box = useRef<HTMLElement>(null);
  const end = useRef<HTMLDivElement>(null);
  const [hasMore, setHasMore] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setHasMore(!entries.at(-1)?.isIntersecting), {
      root: box.current,
      rootMargin: "8px",
    });
    if (end.current) observer.observe(end.current);
    return () => observer.disconnect();
  }, []);
  const pageDown = () => box.current?.scrollBy({ top: box.current.clientHeight * 0.8, behavior: "smooth" });
  return (
    <div className="ask-scroller" data-framed={isFramed} data-more={hasMore}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section ref={box} tabIndex={0} aria-label="What is asked">
        {children}
        <div ref={end} />
      </section>
      {hasMore && (
        <button type="button" className="ask-more" onClick={pageDown}>
          <ArrowDown />
          More below
        </button>
      )}
    </div>
  );
}

/** For a blocked card that has no ask. */
export function WhyNotHere({ card }: { card: Card }) {
  const why = card.unavailable.find(({ action }) => action === "answer");
  if (!why || card.asks.length > 0) return null;
  return (
    <p className="ask-elsewhere">
      {why.message}. <Hint text={why.hint} />
    </p>
  );
}

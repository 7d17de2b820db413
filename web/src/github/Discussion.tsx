import { ChevronRight, Eye } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import type { Schemas } from "../api/types";
import { spellUnseen } from "../asks/marks";
import { counted } from "../format/numbers";
import { Markdown } from "../markdown/Markdown";
import { ExternalLink } from "../navigation/ExternalLink";
import { Age } from "../ui/Age";
import { Part, Rows } from "./Part";
import type { Detail } from "./requests";
import { REVIEWS } from "./standing";
import { excerptLines, withoutComments } from "./text";

type Thread = Schemas["ReviewThread"];

const TALLEST_WHOLE = 280;

function Prose({ text }: { text: string }) {
  return <Markdown text={text} plugin={withoutComments} />;
}

/** A long one is cut short at first, so that the checks stay within reach. */
export function Description({ text }: { text: string }) {
  const box = useRef<HTMLDivElement>(null);
  const [isWhole, setWhole] = useState(false);
  const [overflows, setOverflows] = useState(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the height follows the text
  useLayoutEffect(() => setOverflows((box.current?.scrollHeight ?? 0) > TALLEST_WHOLE), [text]);
  if (!text.trim()) return null;
  const isCut = overflows && !isWhole;
  const toggle = (
    <button type="button" className="button subtle" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
      {isWhole ? "Show less" : "Show all"}
    </button>
  );
  return (
    <Part title="Description" action={overflows && toggle}>
      <div ref={box} className="pr-description" data-cut={isCut} onFocusCapture={() => setWhole(true)}>
        <Prose text={text} />
      </div>
    </Part>
  );
}

function Remark({ remark, verdict }: { remark: Schemas["ThreadComment"]; verdict?: Schemas["ReviewVerdict"] }) {
  const look = verdict && REVIEWS[verdict];
  return (
    <article className="pr-remark">
      <p className="pr-meta">
        <strong className="truncate">{remark.author ?? "A deleted account"}</strong>
        {look && (
          <span className="fact" data-tone={look.tone}>
            <look.icon data-tone={look.tone} />
            {look.label}
          </span>
        )}
        <ExternalLink href={remark.url} title="Show it on GitHub">
          <Age at={remark.at} long />
        </ExternalLink>
      </p>
      {remark.body.trim() && <Prose text={remark.body} />}
    </article>
  );
}

export function Reviews({ detail, action }: { detail: Detail; action: ReactNode }) {
  const awaited = detail.awaited_reviewers;
  // GitHub makes a wordless review for each reply in a thread.
  const reviews = detail.reviews.filter(({ verdict, body }) => verdict !== "commented" || body.trim()).reverse();
  return (
    <Part title="Reviews" summary={reviews.length > 0 ? String(reviews.length) : "None yet"} action={action}>
      {awaited.length > 0 && (
        <p className="card-line">
          <Eye />
          Waiting for {awaited.join(", ")}
        </p>
      )}
      <Rows items={reviews} first={5} step={25} className="pr-box">
        {(review) => <Remark remark={review} verdict={review.verdict} />}
      </Rows>
    </Part>
  );
}

export function Threads({ threads, action }: { threads: Thread[]; action: ReactNode }) {
  if (threads.length === 0) return null;
  const resolved = threads.filter((thread) => thread.is_resolved).length;
  const summary = [`${threads.length - resolved} unresolved`, resolved > 0 && `${resolved} resolved`];
  return (
    <Part title="Threads" summary={summary.filter(Boolean).join(", ")} action={action}>
      <Rows items={threads} first={10} step={25} className="pr-threads">
        {(thread) => <ThreadView key={`${thread.comments[0]?.url} ${thread.is_resolved}`} thread={thread} />}
      </Rows>
    </Part>
  );
}

function ThreadView({ thread }: { thread: Thread }) {
  const { path, line, excerpt, comments, comments_left_out: leftOut } = thread;
  const [isOpen, setOpen] = useState(!thread.is_resolved);
  const place = spellUnseen(line === null ? path : `${path}:${line}`);
  return (
    <div className="pr-box">
      <button type="button" className="pr-thread-head" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight />
        <code className="truncate" title={place}>
          {place}
        </code>
        {thread.is_outdated && <span className="chip">Outdated</span>}
        {thread.is_resolved && <span className="chip">Resolved</span>}
      </button>
      {isOpen && (
        <>
          {excerpt && (
            <pre className="diff">
              {excerptLines(spellUnseen(excerpt)).map(({ tag: Tag, text }, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: lines may be equal
                <Tag key={index}>{text}</Tag>
              ))}
            </pre>
          )}
          {comments.map((comment) => (
            <Remark key={`${comment.url} ${comment.at}`} remark={comment} />
          ))}
          {leftOut > 0 && (
            <p className="pr-remark quiet">
              <ExternalLink className="text-link" href={comments[0]?.url}>
                {counted(leftOut, "more comment")} on GitHub
              </ExternalLink>
            </p>
          )}
        </>
      )}
    </div>
  );
}

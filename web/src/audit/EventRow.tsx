import { ChevronRight } from "lucide-react";
import { memo, useState } from "react";
import { LongText } from "../asks/LongText";
import { Visible } from "../asks/Visible";
import { fullTime, timeOfDay } from "../format/time";
import { Link } from "../navigation/Link";
import { CopyButton } from "../ui/CopyButton";
import { KINDS } from "./kinds";
import type { AuditEntry } from "./use-trail";

export const EventRow = memo(function EventRow({ event }: { event: AuditEntry }) {
  const [isOpen, setOpen] = useState(false);
  const { label, icon: Icon } = KINDS[event.kind];
  return (
    <article className="audit-event" data-open={isOpen}>
      <div className="audit-row">
        <ChevronRight className="audit-chevron" />
        <time dateTime={event.at} title={fullTime(event.at)}>
          {timeOfDay(event.at)}
        </time>
        <span className="audit-kind" data-tone={event.kind === "gap" ? "wrong" : undefined}>
          <Icon />
          <span>{label}</span>
        </span>
        <button
          type="button"
          className="audit-summary truncate"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <Visible text={event.summary} />
        </button>
        <span className="audit-card truncate">
          <CardLink event={event} />
        </span>
        <span className="audit-who truncate">
          <bdi>{event.actor}</bdi> · <bdi>{event.origin}</bdi>
        </span>
      </div>
      {isOpen && <Particulars event={event} />}
    </article>
  );
});

function CardLink({ event }: { event: AuditEntry }) {
  if (!event.card_id) return null;
  return (
    <Link to={{ card: event.card_id }} dir="auto">
      {event.card_title || event.card_id}
    </Link>
  );
}

/** Each value under its path, so that a command reads as it ran and not as a JSON string. */
function fieldsOf(value: unknown, path: string[] = []): [string, string][] {
  const isLeaf = typeof value !== "object" || value === null || Object.keys(value).length === 0;
  if (isLeaf || (Array.isArray(value) && value.every((item) => typeof item !== "object"))) {
    return [[path.join(".") || "input", typeof value === "string" && value ? value : JSON.stringify(value)]];
  }
  // A null at the top is a field of andon's own that does not apply, such as the gate of an ordinary ask.
  const fields = Object.entries(value).filter(([, inner]) => inner !== null || path.length > 0);
  return fields.flatMap(([name, inner]) => fieldsOf(inner, [...path, name]));
}

function Particulars({ event }: { event: AuditEntry }) {
  return (
    <div className="audit-particulars">
      <div className="audit-facts">
        <p>
          {fullTime(event.at)}, by <Visible text={event.actor} /> from <Visible text={event.origin} />
          {event.card_id && ", on "}
          <CardLink event={event} />
        </p>
        <CopyButton text={JSON.stringify(event, null, 2)} label="Copy as JSON" />
      </div>
      <dl className="audit-input">
        {fieldsOf(event.input).map(([name, text], index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: an event never changes, and two paths may be spelled alike
          <div key={index}>
            <dt>
              <Visible text={name} />
            </dt>
            <dd>
              <LongText text={text} />
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

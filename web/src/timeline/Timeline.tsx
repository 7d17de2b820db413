import "./timeline.css";
import { Cog, GitPullRequest, History, Link2, Pencil } from "lucide-react";
import { useCallback } from "react";
import { api } from "../api/client";
import type { Card, TimelineEntry } from "../api/types";
import { useResource } from "../api/use-resource";
import { COLUMNS, type Look, REASONS } from "../card/vocabulary";
import { day, fullTime, timeOfDay } from "../format/time";
import { Failed, Loading, Placeholder } from "../ui/Placeholder";

const ICONS = { moved: History, edited: Pencil, linked: Link2, job: Cog, pull_request: GitPullRequest };

/** Every move with its evidence, newest first. */
export function Timeline({ card }: { card: Card }) {
  const load = useCallback(() => api.timeline(card.id), [card.id]);
  const { data, failure, refresh } = useResource(load, card.seq);
  if (!data)
    return failure ? <Failed title="The timeline did not load" failure={failure} retry={refresh} /> : <Loading />;
  if (data.length === 0) return <Placeholder icon={History} title="Nothing has happened yet" />;

  const days = new Map<string, { entry: TimelineEntry; position: number }[]>();
  for (const [position, entry] of [...data.entries()].reverse()) {
    const date = day(entry.at);
    days.set(date, [...(days.get(date) ?? []), { entry, position }]);
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section className="timeline" tabIndex={0} aria-label="Moves and edits">
      {[...days].map(([date, entries]) => (
        <div key={date} className="reading-width">
          <h3>{date}</h3>
          <ol>
            {entries.map(({ entry, position }) => (
              <Event key={position} entry={entry} />
            ))}
          </ol>
        </div>
      ))}
    </section>
  );
}

function Event({ entry }: { entry: TimelineEntry }) {
  const column = entry.kind === "moved" && entry.column ? COLUMNS[entry.column] : null;
  const reason = entry.reason && REASONS[entry.reason];
  const look: Omit<Look, "label"> = (column && (reason ?? column)) ?? { icon: ICONS[entry.kind], tone: "neutral" };
  const note = column ? entry.text : entry.kind === "job" && "From Claude Code's job timeline";
  return (
    <li className="event">
      <look.icon className="status-icon" data-tone={look.tone} />
      <div>
        <p dir="auto">
          {column ? <strong>{[column.label, reason?.label].filter(Boolean).join(" · ")}</strong> : entry.text}
          {entry.actor && <span className="quiet"> By {entry.actor}</span>}
        </p>
        {note && <p className="quiet">{note}</p>}
      </div>
      <time dateTime={entry.at} title={fullTime(entry.at)}>
        {timeOfDay(entry.at)}
      </time>
    </li>
  );
}

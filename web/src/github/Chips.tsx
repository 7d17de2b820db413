import "./chips.css";
import { CircleCheck, CircleDot, CloudOff, Tag } from "lucide-react";
import type { Card, PullRequest, Schemas } from "../api/types";
import { fullTime } from "../format/time";
import { ExternalLink } from "../navigation/ExternalLink";
import { Link } from "../navigation/Link";
import { Age } from "../ui/Age";
import { byRelevance, fullName, nameOf, placeOf } from "./choice";
import { factsOf, isFinished, stateOf } from "./standing";

const MOST_PULL_REQUESTS = 3;
const MOST_LABELS = 3;

export function PullRequestChips({ card, most = MOST_PULL_REQUESTS }: { card: Card; most?: number }) {
  const all = byRelevance(card);
  return (
    <>
      {all.slice(0, most).map((pr) => (
        <PullRequestChip key={pr.url} card={card} pr={pr} />
      ))}
      {all.length > most && (
        <Link className="chip" to={{ card: card.id, tab: "pull-request", agent: "" }} title="More pull requests">
          +{all.length - most}
        </Link>
      )}
    </>
  );
}

function PullRequestChip({ card, pr }: { card: Card; pr: PullRequest }) {
  const { standing, stale } = pr;
  const [state, facts] = [stateOf(pr), factsOf(pr)];
  const word = (isFinished(pr) || standing?.is_draft) && state.label;
  const why = stale && `Stale since ${fullTime(stale.since)}: ${stale.message}`;
  const said = [word, ...facts.map(({ label }) => label), why].filter(Boolean);
  const chip = {
    className: "chip pr-chip",
    title: [[fullName(pr), standing?.title].filter(Boolean).join(" "), ...said].join("\n"),
    children: (
      <>
        <span className="visually-hidden">{[nameOf(card, pr), ...said].join(", ")}</span>
        <span className="fact" aria-hidden>
          <state.icon />
          <span className="pr-number">
            <span className="truncate">{placeOf(card, pr)}</span>#{pr.number}
          </span>
          {word}
        </span>
        {facts.map(({ icon: Icon, tone, label, brief }) => (
          <span key={label} className="fact" data-tone={tone} aria-hidden>
            <Icon data-tone={tone} />
            {brief}
          </span>
        ))}
        {stale && (
          <span className="fact quiet" aria-hidden>
            <CloudOff />
            Stale <Age at={stale.since} />
          </span>
        )}
      </>
    ),
  };
  // Until GitHub has answered, the tab has less to show than GitHub's own page.
  if (!standing) return <ExternalLink {...chip} href={pr.url} />;
  return <Link {...chip} to={{ card: card.id, tab: "pull-request", pr: fullName(pr), agent: "" }} />;
}

export function IssueChips({ issue }: { issue: Schemas["Issue"] }) {
  const { url, number, title, state, labels } = issue;
  const Icon = state === "open" ? CircleDot : CircleCheck;
  return (
    <>
      <ExternalLink className="chip" href={url} title={`${fullName(issue)} ${title}`}>
        <Icon />
        Issue #{number}
        {state === "closed" && " closed"}
      </ExternalLink>
      {labels.length > 0 && (
        <span className="chip" title={labels.join(", ")}>
          <Tag role="img" aria-label="Labels" />
          <bdi className="truncate">{labels.slice(0, MOST_LABELS).join(", ")}</bdi>
          {labels.length > MOST_LABELS && <span className="quiet">+{labels.length - MOST_LABELS}</span>}
        </span>
      )}
    </>
  );
}

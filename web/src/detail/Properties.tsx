import type { ReactNode } from "react";
import type { Card } from "../api/types";
import { COLUMNS, REASONS } from "../card/vocabulary";
import { compactNumber } from "../format/numbers";
import { baseName } from "../format/paths";
import { PullRequestChips } from "../github/Chips";
import { cards } from "../live/cards";
import { Link } from "../navigation/Link";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { CopyButton } from "../ui/CopyButton";
import { contextText, costText, totalTokens, unpricedText } from "../usage/words";

type Rows = Record<string, ReactNode>;

function copyable(what: string, text: string | null, shown = text): ReactNode {
  return (
    text && (
      <span key={text} className="property-value">
        <span className={what.endsWith(" id") ? "truncate" : undefined} title={text}>
          {shown}
        </span>
        <CopyButton text={text} label={`Copy the ${what}`} />
      </span>
    )
  );
}

function tokenRows({ tokens, cost, context }: Card): Rows {
  const amount = (count: number) => count > 0 && <span title={count.toLocaleString()}>{compactNumber(count)}</span>;
  return {
    Context: context && contextText(context),
    Cost: totalTokens(tokens) > 0 && cost.usd !== null && `${costText(cost)}, estimated`,
    Unpriced: unpricedText(cost) && `${compactNumber(cost.unpriced_tokens)} of ${cost.unpriced_models.join(", ")}`,
    Input: amount(tokens.input),
    Output: amount(tokens.output),
    "Cache write": amount(tokens.cache_write),
    "Cache read": amount(tokens.cache_read),
  };
}

/** A parent in the archive may not be loaded, and goes by its session's id. */
function Parent({ session }: { session: string }) {
  const title = useStore(cards, (all) => [...all.values()].find((card) => card.session_ids.includes(session))?.title);
  return (
    <Link className="text-link truncate" to={{ card: session, agent: "" }}>
      {title ?? session}
    </Link>
  );
}

function groupsOf(card: Card): Record<string, Rows> {
  const { tasks, pull_requests: pullRequests, session_ids: sessions, terminals } = card;
  return {
    Status: {
      Column: `${COLUMNS[card.column].label}${card.moved_by_hand ? ", moved by hand" : ""}`,
      Reason: card.reason && REASONS[card.reason].label,
      Since: <Age at={card.since} long />,
      Process: [card.live ? "Live" : "Not running", card.live && card.tempo].filter(Boolean).join(", "),
      Tasks: tasks && [`${tasks.done} of ${tasks.total} done`, tasks.current].filter(Boolean).join(" · "),
      "Last active": <Age at={card.updated_at} long />,
      Created: <Age at={card.created_at} long />,
    },
    Place: {
      Machine: card.mounted ? `${card.machine} (mounted)` : card.machine,
      Owner: card.team?.owner,
      Assignee: card.team?.assignee,
      Repository: copyable("repository", card.team?.repository ?? null),
      Project: copyable("project's path", card.project),
      Branch: copyable("branch", card.branch),
      Worktree: copyable("worktree's path", card.worktree, baseName(card.worktree ?? "")),
      Terminal: terminals.length > 0 && terminals.map((pane) => copyable("tmux pane", pane)),
      "Pull requests": pullRequests.length > 0 && (
        <div className="chips">
          <PullRequestChips card={card} most={pullRequests.length} />
        </div>
      ),
    },
    Session: {
      Model: card.model,
      "Session id": sessions.length > 0 && sessions.map((id) => copyable("session id", id)),
      Transcript: card.kept && "Kept copy. Resume restores it.",
      "Job id": copyable("job id", card.job_id),
      "Card id": copyable("card id", card.id),
      "Forked from": card.forked_from && <Parent session={card.forked_from} />,
    },
    Tokens: tokenRows(card),
  };
}

export function Properties({ card }: { card: Card }) {
  return (
    <aside className="properties" aria-label="Properties">
      {Object.entries(groupsOf(card)).map(([heading, rows]) => {
        const known = Object.entries(rows).filter(([, value]) => value);
        if (known.length === 0) return null;
        return (
          <section key={heading}>
            <h3>{heading}</h3>
            <dl>
              {known.map(([name, value]) => (
                <div key={name}>
                  <dt>{name}</dt>
                  <dd>{value}</dd>
                </div>
              ))}
            </dl>
          </section>
        );
      })}
    </aside>
  );
}

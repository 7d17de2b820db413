import { Bot, DatabaseBackup, FileDiff, GitFork, ListChecks, ListEnd, Moon, Pause, Server } from "lucide-react";
import type { Card } from "../api/types";
import { compactNumber, counted } from "../format/numbers";
import { IssueChips, PullRequestChips } from "../github/Chips";
import { Link } from "../navigation/Link";
import { TeamChips } from "../team/Chips";
import { Age } from "../ui/Age";
import { Meter } from "../usage/Meter";
import { RemoteChip } from "./Remote";

/** The facts that only some cards have. */
export function Chips({ card, withMeter = true }: { card: Card; withMeter?: boolean }) {
  const { tasks, diff, queue, subagents_running: subagents } = card;
  const queued = card.queued + queue.prompts.length;
  // A job that was resumed runs in tmux, and keeps its id.
  const isJob = card.session_ids.length > 0 ? card.job_id && card.terminals.length === 0 : card.task?.background;
  return (
    <div className="chips">
      <TeamChips card={card} />
      <RemoteChip card={card} />
      {card.issue && <IssueChips issue={card.issue} />}
      <PullRequestChips card={card} />
      {card.forked_from && (
        <span className="chip" title="A copy of another session, whose title it may share">
          <GitFork />
          Fork
        </span>
      )}
      {isJob && !card.mounted && (
        <span className="chip" title="A Claude Code background job">
          <Moon />
          Job
        </span>
      )}
      {tasks && (
        <span className="chip" title={tasks.current ?? "Tasks done"}>
          <ListChecks />
          {tasks.done}/{tasks.total}
          <span className="visually-hidden"> tasks done</span>
        </span>
      )}
      {subagents > 0 && (
        <span className="chip">
          <Bot />
          {counted(subagents, "subagent")}
        </span>
      )}
      {queued > 0 && (
        <span className="chip queue-chip" title={queue.paused ?? queue.waiting ?? undefined}>
          {queue.paused ? <Pause data-tone="attention" /> : <ListEnd />}
          {queued} queued{queue.paused && ", paused"}
        </span>
      )}
      {diff && diff.files > 0 && (
        <Link
          className="chip"
          to={{ card: card.id, tab: "changes", agent: "" }}
          title={`${counted(diff.files, "file")} changed`}
        >
          <FileDiff />
          {diff.added + diff.removed > 0
            ? `+${compactNumber(diff.added)} −${compactNumber(diff.removed)}`
            : counted(diff.files, "file")}
        </Link>
      )}
      {card.kept && (
        <span className="chip" title="Claude Code has deleted its transcript. Resume restores it from andon's copy.">
          <DatabaseBackup />
          Kept copy
        </span>
      )}
      {card.mounted && !card.team && (
        <span className="chip" title="Read from another machine's folder. The age is that of its last evidence.">
          <Server />
          <span className="truncate">{card.machine}</span>·<Age at={card.evidence.at} long />
        </span>
      )}
      {withMeter && <Meter card={card} />}
    </div>
  );
}

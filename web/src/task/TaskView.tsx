import "./task.css";
import type { Card } from "../api/types";
import { offerOf } from "../card/actions";
import { OfferButton } from "../card/OfferButton";
import { IssuePrompt } from "../github/IssuePrompt";
import { Images } from "../prompts/Images";
import { Hint } from "../ui/Hint";
import { BLANK_TASK, PERMISSION_MODES } from "./form";

/** Stands in for the conversation of a card that has none yet. */
export function TaskView({ card }: { card: Card }) {
  const { prompt, images, worktree, worktree_name, background, model, permission_mode: mode } = card.task ?? BLANK_TASK;
  const start = offerOf(card, "start");
  const place = card.worktree ?? (worktree ? `A new worktree of ${card.project_name}` : card.project);
  return (
    <section className="task-view reading-width" aria-label="Task">
      {card.issue ? (
        <>
          <IssuePrompt card={card} />
          <Images ids={images} />
        </>
      ) : (
        <div className="task-view-prompt">
          {prompt ? (
            <p dir="auto">{prompt}</p>
          ) : (
            <p className="quiet">There is no prompt, so Claude Code will start and wait for one.</p>
          )}
          <Images ids={images} />
        </div>
      )}
      <dl>
        <dt>Works in</dt>
        <dd>
          {place}
          {!card.worktree && worktree_name && `, named ${worktree_name}`}
        </dd>
        <dt>Runs</dt>
        <dd>
          {background ? "As a background job" : "In tmux"}
          {card.remote && `, with its commands on ${card.remote.name}`}
        </dd>
        <dt>Model</dt>
        <dd>{model ?? "Default"}</dd>
        <dt>Permissions</dt>
        <dd data-tone={mode === "bypassPermissions" ? "wrong" : undefined}>
          {mode ? `${PERMISSION_MODES[mode].label} · ${PERMISSION_MODES[mode].note}` : "Default"}
        </dd>
      </dl>
      {!card.operation && (
        <div className="placeholder-actions">
          <OfferButton card={card} offer={start} className="primary" />
          <OfferButton card={card} offer={offerOf(card, "edit_task")} />
        </div>
      )}
      {start?.why && !card.operation && (
        <p className="task-note">
          {start.why.message}. <Hint text={start.why.hint} />
        </p>
      )}
    </section>
  );
}

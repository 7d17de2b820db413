import { CircleDot } from "lucide-react";
import type { Card, Schemas } from "../api/types";
import { LongText } from "../asks/LongText";
import { ExternalLink } from "../navigation/ExternalLink";
import { fullName } from "./choice";

/** Says whose words a task's prompt holds. */
export function IssueSource({ issue }: { issue: Schemas["Issue"] }) {
  return (
    <p className="issue-source">
      <CircleDot />
      <span>
        From{" "}
        <ExternalLink className="text-link" href={issue.url}>
          {fullName(issue)}
        </ExternalLink>
        , written by <strong>{issue.author ?? "a deleted account"}</strong>. Claude may act on any of it.
      </span>
    </p>
  );
}

/** Not Markdown, in which text can hide. */
export function IssuePrompt({ card: { issue, task } }: { card: Card }) {
  if (!issue) return null;
  return (
    <figure className="issue-prompt">
      <figcaption>
        <IssueSource issue={issue} />
      </figcaption>
      <LongText text={task?.prompt ?? ""} />
    </figure>
  );
}

import "./team.css";
import { MessageSquare, Server, ServerOff, User, UserCheck } from "lucide-react";
import type { Card } from "../api/types";
import { Link } from "../navigation/Link";
import { Age } from "../ui/Age";
import { isSharedTask, personOf } from "./hub";

/** Whose it is, where it runs, and how old that knowledge is. */
export function TeamChips({ card }: { card: Card }) {
  if (!card.team) return null;
  const { assignee, comments, offline_since: offline } = card.team;
  const person = personOf(card);
  return (
    <>
      {person && (
        <span className="chip" title={assignee ? "Assigned to them" : "The owner of its machine"}>
          {assignee ? <UserCheck /> : <User />}
          <span className="truncate">{person}</span>
        </span>
      )}
      {!isSharedTask(card) && (
        <span className="chip" title={offline ? "The card is as it was when its machine was last seen" : "Its machine"}>
          {offline ? <ServerOff /> : <Server />}
          <span className="truncate">{card.machine}</span>
          {offline && (
            <span>
              · offline <Age at={offline} />
            </span>
          )}
        </span>
      )}
      {comments > 0 && (
        <Link className="chip" to={{ card: card.id, tab: "comments", agent: "" }}>
          <MessageSquare />
          {comments}
          <span className="visually-hidden"> comments</span>
        </Link>
      )}
    </>
  );
}

import { memo } from "react";
import type { Card } from "../api/types";
import { useSelectable } from "../board/use-selectable";
import { Link } from "../navigation/Link";
import { Age } from "../ui/Age";
import { openMenuAtPointer } from "./CardMenu";
import { Marks } from "./Marks";
import { StatusIcon } from "./StatusIcon";
import { OPERATIONS } from "./vocabulary";

/** A card in two lines, for the sidebar. */
export const CardRow = memo(function CardRow({ card }: { card: Card }) {
  const { selected, link } = useSelectable(card.id);
  return (
    <article
      className="card-row"
      data-card-id={card.id}
      data-selected={selected}
      onContextMenu={(event) => openMenuAtPointer(card, event)}
    >
      <div className="card-head">
        <StatusIcon card={card} />
        <Link {...link} className="card-link truncate" dir="auto">
          {card.title}
        </Link>
        <Marks card={card} />
      </div>
      <div className="card-foot">
        <span className="truncate">
          {[
            card.project_name,
            card.operation ? `${OPERATIONS[card.operation]}…` : (card.launch_error?.message ?? card.detail),
          ]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <Age className="card-age" at={card.since} />
      </div>
    </article>
  );
});

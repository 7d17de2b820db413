import { memo } from "react";
import type { Card } from "../api/types";
import { useSelectable } from "../board/use-selectable";
import { baseName } from "../format/paths";
import { Link } from "../navigation/Link";
import { Age } from "../ui/Age";
import { openMenuAtPointer } from "./CardMenu";
import { Marks } from "./CardTile";
import { StatusIcon } from "./StatusIcon";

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
          {[card.project && baseName(card.project), card.detail].filter(Boolean).join(" · ")}
        </span>
        <Age className="card-age" at={card.since} />
      </div>
    </article>
  );
});

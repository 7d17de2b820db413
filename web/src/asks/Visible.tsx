import { memo } from "react";
import { keepFlagsWhole } from "../ui/flags";
import { piecesOf, spell } from "./marks";

/** More elements than this would freeze the page. */
const MOST_PIECES = 2_000;

/** Text in which nothing can hide. */
export const Visible = memo(function Visible({ text, isCommand }: { text: string; isCommand?: boolean }) {
  const pieces = piecesOf(text);
  if (pieces.length > MOST_PIECES) return <span className="spelled">{spell(text)}</span>;
  const drawn = pieces.map((piece, index) =>
    typeof piece === "string" ? (
      piece
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the pieces of one text never move
      <span key={index} className="unseen">
        {piece.name}
      </span>
    ),
  );
  return isCommand ? keepFlagsWhole(drawn) : drawn;
});

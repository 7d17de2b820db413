import { memo } from "react";
import { counted } from "../format/numbers";
import { keepFlagsWhole } from "../ui/flags";
import { lengthSpelledIn, piecesOf, spell } from "./marks";

/** More elements than this would freeze the page. */
const MOST_PIECES = 2_000;
/** Far more than any name, path or question needs. What may be longer is a `LongText`. */
const USUAL_ROOM = 20_000;

interface Props {
  text: string;
  isCommand?: boolean;
  /** How many characters may be drawn. */
  room?: number;
}

/** Text in which nothing can hide. If some finds no room, it says how much. */
export const Visible = memo(function Visible({ text, isCommand, room = USUAL_ROOM }: Props) {
  const length = lengthSpelledIn(text, room);
  const drawn = draw(text.slice(0, length));
  return (
    <>
      {isCommand ? keepFlagsWhole(drawn) : drawn}
      {length < text.length && <span className="unseen">{counted(text.length - length, "more character")}</span>}
    </>
  );
});

function draw(text: string) {
  const pieces = piecesOf(text);
  if (pieces.length > MOST_PIECES) return <span className="spelled">{spell(text)}</span>;
  return pieces.map((piece, index) =>
    typeof piece === "string" ? (
      piece
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the pieces of one text never move
      <span key={index} className="unseen">
        {piece.name}
      </span>
    ),
  );
}

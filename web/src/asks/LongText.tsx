import { useMemo, useState } from "react";
import { counted } from "../format/numbers";
import { lengthSpelledIn } from "./marks";
import { Visible } from "./Visible";

/** Laying out megabytes would freeze the page. */
export const SHOWN_AT_ONCE = 60_000;

/** Text of any length, in which nothing can hide. */
export function LongText({ text, className }: { text: string; className?: string }) {
  const [room, setRoom] = useState(SHOWN_AT_ONCE);
  const length = useMemo(() => lengthSpelledIn(text, room), [text, room]);
  return (
    <>
      <pre className={className}>
        <Visible text={text.slice(0, length)} room={room} />
      </pre>
      {text.length > length && (
        <p className="diff-note">
          {counted(text.length - length, "more character")} not shown.
          <button type="button" className="button" onClick={() => setRoom(room * 2)}>
            Show more
          </button>
        </p>
      )}
    </>
  );
}

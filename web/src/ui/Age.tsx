import { ago, fullTime, shortAge } from "../format/time";
import { clock } from "../state/environment";
import { useStore } from "../state/store";

/** How long ago, kept current without rendering its parent. The full time is worked out only when pointed at. */
export function Age({ at, long = false, className }: { at: string; long?: boolean; className?: string }) {
  const text = useStore(clock, (now) => (long ? ago : shortAge)(at, now));
  return (
    <time
      className={className}
      dateTime={at}
      onPointerEnter={({ currentTarget }) => currentTarget.setAttribute("title", fullTime(at))}
    >
      {text}
    </time>
  );
}

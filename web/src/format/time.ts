const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const UNITS = [
  [365 * DAY, "y"],
  [30 * DAY, "mo"],
  [DAY, "d"],
  [HOUR, "h"],
  [MINUTE, "m"],
] as const;

/** "now", "4m", "3h". A time ahead of ours, from another machine's clock, is "now". */
export function shortAge(at: string, now: number): string {
  const elapsed = now - Date.parse(at);
  const unit = UNITS.find(([size]) => elapsed >= size);
  return unit ? `${Math.floor(elapsed / unit[0])}${unit[1]}` : "now";
}

export function ago(at: string, now: number): string {
  const age = shortAge(at, now);
  return age === "now" ? "just now" : `${age} ago`;
}

/** Made at its first use: the first one loads the calendars and time zones, which the board can be drawn without. */
function formatter(options: Intl.DateTimeFormatOptions) {
  let format: Intl.DateTimeFormat | undefined;
  return (at: string) => {
    format ??= new Intl.DateTimeFormat(undefined, options);
    return Number.isNaN(Date.parse(at)) ? at : format.format(new Date(at));
  };
}

export const fullTime = formatter({ dateStyle: "medium", timeStyle: "medium" });
export const timeOfDay = formatter({ timeStyle: "short" });
export const day = formatter({ dateStyle: "medium" });

/** "45s", "3m 5s", "1h 12m". Nothing for a span that cannot be. */
export function duration(ms: number): string {
  if (!(ms >= 0)) return "";
  const [hours, minutes, seconds] = [ms / HOUR, (ms % HOUR) / MINUTE, (ms % MINUTE) / 1_000].map(Math.floor);
  return hours ? `${hours}h ${minutes}m` : minutes ? `${minutes}m ${seconds}s` : `${seconds}s`;
}

// Days are text such as 2026-05-15, in the browser's own zone.

export const RANGES = { "7d": "7 days", "30d": "30 days", "90d": "90 days", all: "All" };
export const DEFAULT_RANGE = "30d";
/** More days than this are drawn by the month. */
const MOST_BARS = 120;

/** Both are included. An empty one leaves that end open. */
export interface Days {
  first: string;
  last: string;
}

const atUtc = (day: string) => new Date(`${day}T00:00Z`);
const isDay = (text: string) => /^[1-8]\d{3}-\d\d-\d\d$/.test(text) && atUtc(text).toJSON()?.startsWith(text);

function addDays(day: string, days: number): string {
  return new Date(atUtc(day).getTime() + days * 86_400_000).toISOString().slice(0, 10);
}

export function localDay(now: number): string {
  return new Date(now - new Date(now).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** `range` is a number of days up to today (`7d`), `all`, or `FIRST..LAST`. Anything else is the default. */
export function daysOf(range: string, today: string): Days {
  if (range === "all") return { first: "", last: "" };
  if (range.includes("..")) {
    const [first = "", last = ""] = range.split("..").map((day) => (isDay(day) ? day : ""));
    return last && first > last ? { first: last, last: first } : { first, last };
  }
  const count = Number.parseInt(/^[1-9]\d{0,3}d$/.test(range) ? range : DEFAULT_RANGE, 10);
  return { first: addDays(today, 1 - count), last: "" };
}

export function instantsOf({ first, last }: Days): { since?: string; until?: string } {
  // Without an offset, a date with a time is local.
  const start = (day: string) => new Date(`${day}T00:00`).toISOString();
  return { since: first ? start(first) : undefined, until: last ? start(addDays(last, 1)) : undefined };
}

/** The days of a chart, or its months (2026-05), from the oldest. Each comes with the items that fall in it. */
export function byPeriod<T>(items: T[], dayOf: (item: T) => string, days: Days, today: string): [string, T[]][] {
  const known = [today, ...items.map(dayOf)].filter(isDay).sort();
  const last = days.last || known.at(-1) || today;
  const first = days.first || known[0] || today;
  const size = addDays(first, MOST_BARS) > last ? "2026-05-15".length : "2026-05".length;
  const periods: string[] = [];
  for (let day = last; day >= first && periods.length < MOST_BARS; ) {
    const period = day.slice(0, size);
    periods.unshift(period);
    day = addDays(`${period}-01`.slice(0, 10), -1);
  }
  return periods.map((period) => [period, items.filter((item) => dayOf(item).startsWith(period))]);
}

const dayName = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const monthName = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric", timeZone: "UTC" });

export function periodName(period: string): string {
  return isDay(period) ? dayName.format(atUtc(period)) : monthName.format(atUtc(`${period}-01`));
}

/** The first round number of `unit`s that is at least `most`, and has a round half. */
export function axisTop(most: number, unit = 1): number {
  if (!(most > 0)) return unit;
  const power = 10 ** Math.floor(Math.log10(most / unit)) * unit;
  return ([1, 2, 3, 4, 6, 8].find((step) => step * power >= most) ?? 10) * power;
}

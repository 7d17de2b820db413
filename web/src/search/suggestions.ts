// What can be typed next: the filters, or the values of the one that is being typed.

export interface Suggestion {
  label: string;
  meaning?: string;
  /** The whole query once it is taken. */
  query: string;
  /** How far from the end the caret goes. */
  caretFromEnd: number;
}

/** The names that the page has seen. */
export type Known = Record<"project" | "branch", string[]>;

const MOST_VALUES = 12;
const TIMES = ["today", "yesterday", "7d", "30d"];
const STATES = ["live", "waiting", "review", "done", "archived", "pinned", "unread", "failed", "pr", "merged"];

const SYNTAX = [
  { label: "project:", meaning: "Add part of a project’s name or path." },
  { label: "branch:", meaning: "Add part of a branch’s name." },
  { label: "file:", meaning: "Add the name or path of a file that the session read or wrote." },
  { label: "is:", meaning: "Add a column or a state, such as waiting or pinned." },
  { label: "after:", meaning: "Add a day or an age, such as yesterday or 7d." },
  { label: "before:", meaning: "Add a day or an age, such as yesterday or 7d." },
  { label: '"phrase"', meaning: "Words between quotes must stand in that order.", text: '""', caretFromEnd: 1 },
  { label: "-without", meaning: "A word after a minus leaves out the sessions that have it.", text: "-" },
];

/** What to type next, if the query ends in a filter that has no value yet. */
export function nextStep(q: string): string | undefined {
  const last = q.split(/\s/).at(-1)?.toLowerCase();
  return SYNTAX.find(({ label, text = label }) => text === last)?.meaning;
}

function valuesOf(filter: string, known: Known, today: string): string[] {
  if (filter === "project" || filter === "branch") return known[filter];
  return filter === "is" ? STATES : [...TIMES, today];
}

/** `today` is a day as 2026-05-15, which shows how days are written. */
export function suggest(typed: string, known: Known, today: string): Suggestion[] {
  const [, head = "", filter = "", begun = ""] =
    /^(.*(?:^|\s)-?(project|branch|is|before|after):)([^\s"]*)$/i.exec(typed) ?? [];
  const values = [...new Set(filter ? valuesOf(filter.toLowerCase(), known, today) : [])]
    .filter((value) => value.toLowerCase().includes(begun.toLowerCase()) && !value.includes('"'))
    .slice(0, MOST_VALUES);
  if (values.length > 0) {
    const quoted = (value: string) => (/\s/.test(value) ? `"${value}"` : value);
    return values.map((label) => ({ label, query: `${head}${quoted(label)} `, caretFromEnd: 0 }));
  }
  const start = typed.replace(/\S$/, "$& ");
  return SYNTAX.map(({ label, meaning, text = label, caretFromEnd = 0 }) => ({
    label,
    meaning,
    query: start + text,
    caretFromEnd,
  }));
}

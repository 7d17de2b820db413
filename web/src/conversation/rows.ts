// Turns entries into the rows that are drawn: results join their calls, and runs of calls fold into one line.

import type { Entry } from "../api/types";

export interface Call {
  type: "call";
  key: string;
  entry: Entry;
  result?: Entry;
}

export type Step = Call | { type: "entry"; key: string; entry: Entry };

export interface Run {
  type: "run";
  key: string;
  steps: Step[];
}

export type Block = Step | Run;
export type Row = Block & { open: boolean; nested: boolean };

const SHORTEST_RUN = 3;
const FOR_THE_PERSON = ["AskUserQuestion", "ExitPlanMode"];
const NEVER_IN_A_RUN = [...FOR_THE_PERSON, "Agent", "Task"];

const toolName = (step: Step) => step.entry.tool?.name ?? "";

function withoutRepeats(pages: Entry[][]): Entry[][] {
  const seen = new Set<string>();
  return pages.map((page) =>
    page.filter((entry) => {
      const key = keyOf(entry);
      return !seen.has(key) && seen.add(key);
    }),
  );
}

/** The same for both copies of a repeated entry, so that its row stays when an older page brings the first. */
export function keyOf(entry: Entry): string {
  return entry.key === null ? `id:${entry.id}` : `key:${entry.key}`;
}

function foldRuns(steps: Step[]): Block[] {
  const blocks: Block[] = [];
  let run: Step[] = [];
  function endRun() {
    const long = run.filter((step) => step.type === "call").length >= SHORTEST_RUN;
    if (long) blocks.push({ type: "run", key: `run:${run[0]?.key}`, steps: run });
    else blocks.push(...run);
    run = [];
  }
  for (const step of steps) {
    if (step.type === "call" ? !NEVER_IN_A_RUN.includes(toolName(step)) : step.entry.kind === "thinking") {
      run.push(step);
    } else {
      endRun();
      blocks.push(step);
    }
  }
  endRun();
  return blocks;
}

/**
 * A run never crosses pages, so loading an older page changes no row that is on the screen. A result whose call is
 * not loaded stays hidden until `fromStart` says that no call will come, unless a search `found` it.
 */
export function toBlocks(loaded: Entry[][], fromStart: boolean, found?: Entry): Block[] {
  const pages = withoutRepeats(loaded);
  const called = new Set<string>();
  const results = new Map<string, Entry>();
  for (const entry of pages.flat()) {
    if (entry.tool && entry.kind === "tool_call") called.add(entry.tool.id);
    if (entry.tool && entry.kind === "tool_result") results.set(entry.tool.id, entry);
  }
  function toStep(entry: Entry): Step | [] {
    const [key, toolId] = [keyOf(entry), entry.tool?.id ?? ""];
    if (entry.kind === "tool_call") return { type: "call", key, entry, result: results.get(toolId) };
    const standsAlone = fromStart || entry.id === found?.id;
    if (entry.kind === "tool_result" && (called.has(toolId) || !standsAlone)) return [];
    return { type: "entry", key, entry };
  }
  return pages.flatMap((page) => foldRuns(page.flatMap(toStep)));
}

/** Whether this row is where `entry` is drawn. */
export function shows(block: Block, entry: Entry | undefined): boolean {
  if (!entry || block.type === "run") return false;
  return (
    block.key === keyOf(entry) || (block.type === "call" && !!block.result && keyOf(block.result) === keyOf(entry))
  );
}

/**
 * `choices` holds what the person has folded or unfolded. What a search `found` starts open, and so does the last run
 * unless the list is `adrift`: it is the work in hand.
 */
export function toRows(
  blocks: Block[],
  choices: ReadonlyMap<string, boolean>,
  { found, adrift }: { found?: Entry; adrift?: boolean } = {},
): Row[] {
  const toRow = (step: Step, nested: boolean): Row => ({
    ...step,
    nested,
    open: choices.get(step.key) ?? (shows(step, found) || FOR_THE_PERSON.includes(toolName(step))),
  });
  return blocks.flatMap((block) => {
    if (block.type !== "run") return toRow(block, false);
    const isInHand = block === blocks.at(-1) && !adrift;
    const open =
      choices.get(block.key) ?? (isInHand || block.steps.some((step) => choices.get(step.key) || shows(step, found)));
    return [{ ...block, open, nested: false }, ...(open ? block.steps.map((step) => toRow(step, true)) : [])];
  });
}

/** By index, the rows that end a turn, each with the prompt that follows it. What precedes the first prompt is no turn. */
export function turnEnds(rows: Row[], fromStart: boolean, working: boolean): Map<number, Entry | undefined> {
  const ends = new Map<number, Entry | undefined>();
  let inTurn = !fromStart;
  for (const [index, row] of rows.entries()) {
    if (row.type !== "entry" || !row.entry.starts_turn) continue;
    if (inTurn) ends.set(index - 1, row.entry);
    inTurn = true;
  }
  if (inTurn && !working) ends.set(rows.length - 1, undefined);
  return ends;
}

/** Such as "Read ×3, Edit". */
export function tally(calls: Call[]): string {
  const counts = new Map<string, number>();
  for (const name of calls.map(toolName)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => (count > 1 ? `${name} ×${count}` : name)).join(", ");
}

/** Claude Code records a call that the person refused or interrupted as an error too. */
export function outcomeOf(result: Entry | undefined): "failed" | "stopped" | undefined {
  if (!result?.tool?.failed) return undefined;
  return /^(The user doesn't want to proceed|\[Request interrupted by user)/.test(result.text) ? "stopped" : "failed";
}

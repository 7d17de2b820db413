import { expect, test } from "vitest";
import { sampleEntry } from "../api/samples";
import type { Entry } from "../api/types";
import { outcomeOf, shows, toBlocks, toRows, turnEnds } from "./rows";

const tool = (id: string, name: string | null) => ({ id, name, summary: null, failed: false, agent_id: null });
const call = (id: string, name = "Read") => sampleEntry(id, { kind: "tool_call", tool: tool(id, name) });
const result = (id: string) => sampleEntry(`${id}!`, { kind: "tool_result", tool: tool(id, null) });
const reply = sampleEntry;

function drawn(pages: Entry[][], { fromStart = true, choices = {} } = {}): string[] {
  return toRows(toBlocks(pages, fromStart), new Map(Object.entries<boolean>(choices))).map((row) => {
    if (row.type === "run") return `run of ${row.steps.length}`;
    const paired = row.type === "call" && row.result ? `+${row.result.id}` : "";
    return `${row.nested ? "  " : ""}${row.entry.id}${paired}`;
  });
}

test("a result joins its call, in any order and across pages", () => {
  expect(
    drawn([
      [call("a"), call("b")],
      [result("b"), result("a")],
    ]),
  ).toEqual(["a+a!", "b+b!"]);
});

test("a result without a call shows only once no call can come", () => {
  expect(drawn([[result("a"), reply("x")]], { fromStart: false })).toEqual(["x"]);
  expect(drawn([[result("a"), reply("x")]])).toEqual(["a!", "x"]);
});

test("a repeated key shows once, and null keys never repeat", () => {
  const pages = [
    [reply("first", { key: "k" }), reply("x")],
    [reply("copy", { key: "k" }), reply("y")],
  ];
  expect(drawn(pages)).toEqual(["first", "x", "y"]);
});

test("three calls fold with the thinking between them, but never a question or a subagent", () => {
  const entries = [
    call("a"),
    reply("t", { kind: "thinking" }),
    call("b"),
    call("c"),
    call("q", "AskUserQuestion"),
    call("s", "Agent"),
  ];
  expect(drawn([entries])).toEqual(["run of 4", "q", "s"]);
});

test("the last run is open, and stays open later if a call in it is being read", () => {
  const run = [call("a"), call("b"), call("c")];
  expect(drawn([run])).toEqual(["run of 3", "  a", "  b", "  c"]);
  expect(drawn([run], { choices: { "run:id:a": false } })).toEqual(["run of 3"]);
  expect(drawn([[...run, reply("x")]])).toEqual(["run of 3", "x"]);
  expect(drawn([[...run, reply("x")]], { choices: { "id:b": true } })).toEqual(["run of 3", "  a", "  b", "  c", "x"]);
});

test("an older page changes no row that was there", () => {
  const page = [call("c"), call("d"), call("e"), reply("x")];
  const keys = (pages: Entry[][]) => toBlocks(pages, false).map((block) => block.key);
  expect(keys([[call("a"), call("b")], page]).slice(2)).toEqual(keys([page]));
});

test("a turn ends above the next prompt, and the last only once the work does", () => {
  const prompt = (id: string) => sampleEntry(id, { kind: "prompt", starts_turn: true });
  const rows = toRows(toBlocks([[reply("x"), prompt("a"), reply("y"), prompt("b"), reply("z")]], true), new Map());
  const ends = (fromStart: boolean, working: boolean) =>
    [...turnEnds(rows, fromStart, working)].map(([index, next]) => `${index}:${next?.id ?? "end"}`);
  expect(ends(true, false)).toEqual(["2:b", "4:end"]);
  expect(ends(false, true)).toEqual(["0:a", "2:b"]);
});

test("a call that the person stopped did not fail", () => {
  const error = (text: string) => sampleEntry("a", { text, tool: { ...tool("a", null), failed: true } });
  const results = [result("a"), error("Exit code 1"), error("The user doesn't want to proceed with this tool use.")];
  expect(results.map(outcomeOf)).toEqual([undefined, "failed", "stopped"]);
});

test("a result that was found unfolds its call and its run, and shows even without its call", () => {
  const found = result("b");
  const open = (page: Entry[]) =>
    toRows(toBlocks([page], false, found), new Map(), { found, adrift: true }).flatMap((row) =>
      row.open ? [[row.key, shows(row, found)]] : [],
    );
  expect(open([call("a"), call("b"), found, call("c"), reply("x"), call("d"), call("e"), call("f")])).toEqual([
    ["run:id:a", false],
    ["id:b", true],
  ]);
  expect(open([result("a"), found])).toEqual([["id:b!", true]]);
});

import { expect, test } from "vitest";
import { hiddenMatches, readToolInput } from "./tool-input";

test.each([
  ["Bash", '{"command":"ls"}', { view: "code", code: "ls", language: "bash" }],
  ["Write", '{"file_path":"/a/b.rs","content":"x"}', { view: "code", code: "x", language: "rs" }],
  ["MultiEdit", '{"edits":[{"old_string":"a"},7]}', { view: "edits", edits: [{ before: "a", after: "" }] }],
  [
    "AskUserQuestion",
    '{"questions":[{"question":"Q","options":7}]}',
    { view: "questions", questions: [{ question: "Q", options: [] }] },
  ],
  ["Bash", '{"command":7}', { view: "fields", fields: [["command", "7"]] }],
  ["Edit", '{"old_string":"cut of', { view: "code", code: '{"old_string":"cut of', language: "json" }],
  ["Unknown", "null", { view: "code", code: "null", language: "json" }],
])("%s with %s", (name, json, input) => {
  expect(readToolInput(name, json)).toEqual(input);
});

test("a field that is not drawn shows when it alone holds a word", () => {
  const json = '{"command":"npm test","description":"Run the flaky test","timeout":5}';
  const hidden = (words: string) => hiddenMatches(readToolInput("Bash", json), json, words);
  expect(hidden("npm flaky")).toEqual({ view: "fields", fields: [["description", "Run the flaky test"]] });
  expect(hidden("test")).toEqual({ view: "fields", fields: [] });
});

import { expect, test } from "vitest";
import { clipboardText, framesOf, meaningOf, withControl } from "./keys";

function meaning(binding: string, context = {}) {
  const has = (name: string) => binding.includes(`${name}+`);
  const key = binding.split("+").at(-1) ?? "";
  const press = { key, shiftKey: has("Shift"), ctrlKey: has("Ctrl"), altKey: has("Alt"), metaKey: has("Meta") };
  return meaningOf(press, { isApple: false, hasSelection: false, ...context });
}

test("Ctrl+C interrupts, unless there is a selection to copy", () => {
  expect(meaning("Ctrl+c")).toBe("emulate");
  expect(meaning("Ctrl+c", { hasSelection: true })).toBe("copy");
  expect(meaning("Ctrl+Shift+C")).toBe("copy");
  expect(meaning("Ctrl+c", { hasSelection: true, isApple: true })).toBe("emulate");
});

test("Ctrl+V pastes, except on a Mac and as part of AltGr", () => {
  expect(meaning("Ctrl+v")).toBe("browser");
  expect(meaning("Ctrl+v", { isApple: true })).toBe("emulate");
  expect(meaning("Ctrl+Alt+v")).toBe("emulate");
});

test("the key bar's Ctrl changes one character, and never a word or a sequence", () => {
  expect(["c", "D", "[", " ", "1", "é", "ls", "\x1b[A"].map(withControl)).toEqual([
    ...["\x03", "\x04", "\x1b", "\0"],
    ...["1", "é", "ls", "\x1b[A"],
  ]);
});

test("a paste is cut into frames that each hold whole characters", () => {
  const text = "日本語x🙂é".repeat(20);
  const decoder = new TextDecoder("utf-8", { fatal: true });
  for (let limit = 4; limit < 40; limit++) {
    const frames = [...framesOf(text, limit)];
    expect(frames.map((frame) => decoder.decode(frame)).join("")).toBe(text);
    expect(Math.max(...frames.map((frame) => frame.length))).toBeLessThanOrEqual(limit);
  }
});

test("a program can put text on the clipboard, and cannot read it", () => {
  expect(clipboardText(";5pel5pys6Kqe")).toBe("日本語");
  expect(clipboardText("c;?")).toBe("");
});

import { expect, test } from "vitest";
import { clip } from "./excerpt";
import { hunksOf } from "./hunks";
import { lengthSpelledIn, piecesOf, spell, spellUnseen } from "./marks";

test.each([
  ["ls\u202e txt.sh", "ls‹U+202E› txt.sh"],
  ["rm -rf /\r\u001b[2Kls", "rm -rf /‹CR›‹ESC›[2Kls"],
  ["a\u200b\u200b\u200bb", "a‹U+200B ×3›b"],
  ["rm\u00a0x \u{e0041}\u3164\ud800", "rm‹U+00A0›x ‹U+E0041›‹U+3164›‹U+D800›"],
  ["x\ufe0f g\u200dit", "x‹U+FE0F› g‹U+200D›it"],
  [`ls${" ".repeat(300)}; rm x`, "ls‹300 spaces›; rm x"],
  [`ls${"\t".repeat(20)}; rm x`, "ls‹20 tabs›; rm x"],
  [`ls${"\n ".repeat(201)}rm x`, "ls\n‹200 blank lines›\n rm x"],
])("%j is spelled out", (text, spelled) => {
  expect(spell(text)).toBe(spelled);
});

test.each(["if a:\n\n\n        b\tc", "⚠️ 👩‍💻 👩🏽‍💻 ❤️‍🔥 1️⃣", "naïve שלום 日本語"])("%j stays as it is", (text) => {
  expect(spell(text)).toBe(text);
});

test("no text is lost, and a card never calls a part the whole", () => {
  const parts = ["a", "word ", " ".repeat(30), "\n", "\n\n\n", "\t", "\r", "\u202e", "😀", "\u2028", "\ufe0f"];
  let seed = 7;
  function random(below: number): number {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  }
  for (let round = 0; round < 500; round++) {
    const text = Array.from({ length: random(40) }, () => parts[random(parts.length)]).join("");
    const raw = piecesOf(text).map((piece) => (typeof piece === "string" ? piece : piece.raw));
    expect(raw.join("")).toBe(text);
    expect(spell(text)).not.toMatch(/[\r\u202e\u2028]| {41}|(\n[ \t]*){4}/);
    const excerpt = clip(text);
    expect(text.startsWith(excerpt.text)).toBe(true);
    expect(excerpt.rest === null).toBe(excerpt.text === text);
  }
});

test("what is shown at once is measured as it is spelled", () => {
  expect(lengthSpelledIn("x".repeat(100), 40)).toBe(40);
  expect(lengthSpelledIn("ls \u202e", 40)).toBe(4);
  const hidden = "\u200b\u202e".repeat(150_000);
  expect(spell(hidden.slice(0, lengthSpelledIn(hidden, 60_000)))).toHaveLength(60_000);
});

test("a card says how much it leaves out", () => {
  expect(clip("echo\n".repeat(20).trim())).toEqual({ text: "echo\necho\necho\necho", rest: "16 more lines" });
  expect(clip("x".repeat(1_000)).rest).toBe("864 more characters");
  expect(clip(`ls${" ".repeat(20_000)}; rm x`).rest).not.toBeNull();
});

test("a diff is read hunk by hunk", () => {
  expect(hunksOf("@@ -1 +1,2 @@\n a\n+@@ -5 +5 @@\n@@ -9,0 +10 @@ fn\n+b\n")).toMatchObject([
    { old_start: 1, new_start: 1, lines: [" a", "+@@ -5 +5 @@"] },
    { old_start: 9, new_start: 10, lines: ["+b"] },
  ]);
  expect(hunksOf("+no header\n@@ -1 +1 @@\n+a")).toEqual([]);
});

test("a log keeps its layout, and still hides nothing", () => {
  const gap = `${" ".repeat(80)}^\n\n\n\n\n`;
  expect(spellUnseen(`a\r\n${gap}b\u202e\u{e0041}`)).toBe(`a\n${gap}b‹U+202E›‹U+E0041›`);
});

import { expect, test } from "vitest";
import { nextStep, suggest } from "./suggestions";

const KNOWN = { project: ["Shop", "my docs", "Shop"], branch: ["main"] };
const queries = (typed: string) => suggest(typed, KNOWN, "2026-05-15").map(({ query }) => query);

test("a filter joins what is typed after one space", () => {
  expect(["", "cookie", "cookie "].map((typed) => queries(typed)[0])).toEqual([
    "project:",
    "cookie project:",
    "cookie project:",
  ]);
});

test("a filter that is being typed gets its values, each once, and quoted where they have spaces", () => {
  expect(queries("a -Project:")).toEqual(["a -Project:Shop ", 'a -Project:"my docs" ']);
  expect(queries("project:sh")).toEqual(["project:Shop "]);
  expect(queries("after:20")).toEqual(["after:2026-05-15 "]);
});

test.each(["this:", "project:unknown", "project:shop "])("“%s” gets the filters", (typed) => {
  expect(queries(typed)).toContain(`${typed.trim()} branch:`);
});

test("only a filter without a value has a next step", () => {
  expect(nextStep("cookie FILE:")).toContain("name or path of a file");
  expect(nextStep("file:a.ts")).toBeUndefined();
});

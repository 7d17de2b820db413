// Reads a tool's input into something better than JSON. The input is Claude's, so no field can be counted on.

export interface Question {
  question: string;
  options: { label: string; description: string }[];
}

export type ToolInput =
  | { view: "code"; code: string; language: string }
  | { view: "edits"; edits: { before: string; after: string }[] }
  | { view: "markdown"; text: string }
  | { view: "questions"; questions: Question[] }
  | { view: "todos"; todos: { text: string; status: string }[] }
  | { view: "fields"; fields: [name: string, value: string][] };

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const text = (value: unknown) => (typeof value === "string" ? value : "");
const list = (value: unknown) => (Array.isArray(value) ? value.filter(isFields) : []);

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** The input as a search sees it: without its keys and its escapes. */
export function valuesOf(json: string): string {
  const flatten = (value: unknown): unknown[] =>
    typeof value === "object" && value !== null ? Object.values(value).flatMap(flatten) : [value];
  return flatten(parse(json) ?? json).join("\n");
}

function readKnown(name: string, input: Fields): ToolInput | null {
  if (name === "Bash" && text(input.command)) return { view: "code", code: text(input.command), language: "bash" };
  if (name === "Write" && text(input.content)) {
    return { view: "code", code: text(input.content), language: text(input.file_path).split(".").at(-1) ?? "" };
  }
  if (name === "Edit" || name === "MultiEdit") {
    const edits = (name === "Edit" ? [input] : list(input.edits))
      .map((edit) => ({ before: text(edit.old_string), after: text(edit.new_string) }))
      .filter(({ before, after }) => before || after);
    return edits.length > 0 ? { view: "edits", edits } : null;
  }
  if (name === "ExitPlanMode" && text(input.plan)) return { view: "markdown", text: text(input.plan) };
  if ((name === "Agent" || name === "Task") && text(input.prompt))
    return { view: "markdown", text: text(input.prompt) };
  if (name === "AskUserQuestion" && list(input.questions).length > 0) {
    const questions = list(input.questions).map(({ question, options }) => ({
      question: text(question),
      options: list(options).map(({ label, description }) => ({ label: text(label), description: text(description) })),
    }));
    return { view: "questions", questions };
  }
  if (name === "TodoWrite" && list(input.todos).length > 0) {
    return {
      view: "todos",
      todos: list(input.todos).map((todo) => ({ text: text(todo.content), status: text(todo.status) })),
    };
  }
  return null;
}

const shown = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

export function readToolInput(name: string, json: string): ToolInput {
  const input = parse(json);
  if (!isFields(input)) return { view: "code", code: json, language: "json" };
  return (
    readKnown(name, input) ?? {
      view: "fields",
      fields: Object.entries(input).map(([key, value]) => [key, shown(value)]),
    }
  );
}

/** The fields that `view` leaves out, such as a command's description, and that hold one of a search's `words`. */
export function hiddenMatches(view: ToolInput, json: string, words: string): ToolInput {
  const [input, drawn] = [parse(json), JSON.stringify(view)];
  const missing = words.split(" ").filter((word) => !drawn.includes(word));
  const fields = Object.entries(isFields(input) ? input : {}).map(([key, value]): [string, string] => [
    key,
    shown(value),
  ]);
  return { view: "fields", fields: fields.filter(([, value]) => missing.some((word) => value.includes(word))) };
}

const LONGEST_SUMMARY = 200;

/** A summary for tools that the server has none for. */
export function fieldsInOneLine(input: ToolInput): string {
  const fields = input.view === "fields" ? input.fields : [];
  return fields
    .map(([name, value]) => `${name}: ${value}`)
    .join(", ")
    .slice(0, LONGEST_SUMMARY);
}

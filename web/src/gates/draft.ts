import type { Gate } from "./requests";

/** A gate as its form holds it, with one pattern to a line. */
export interface Draft {
  name: string;
  commands: string;
  paths: string;
  tools: string;
  reads: boolean;
  deny: boolean;
  project: string | null;
  card: string | null;
}

export function toDraft({ name, commands, paths, tools, reads, deny, project, card }: Partial<Gate>): Draft {
  return {
    name: name ?? "",
    commands: commands?.join("\n") ?? "",
    paths: paths?.join("\n") ?? "",
    tools: tools?.join("\n") ?? "",
    reads: reads ?? false,
    deny: deny ?? false,
    project: project ?? null,
    card: card ?? null,
  };
}

export function toGate(draft: Draft): Gate {
  const lines = (text: string) => text.split("\n").filter((line) => line.trim());
  return { ...draft, commands: lines(draft.commands), paths: lines(draft.paths), tools: lines(draft.tools) };
}

export function isBlank({ commands, paths, tools }: Draft): boolean {
  return !`${commands}${paths}${tools}`.trim();
}

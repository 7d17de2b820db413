import { createContext } from "react";
import type { Entry, Subagent } from "../api/types";

/** What the rows of one conversation share. */
export interface Surroundings {
  /** The folder that the session works in. */
  folder: string | null;
  subagents: Subagent[];
  /** Who wrote the prompts. */
  author: string;
  /** The entry that a search led to. */
  found?: Entry;
  toggle(key: string, open: boolean): void;
  uncut(entryId: string): Promise<void>;
}

export const ConversationContext = createContext<Surroundings>({
  folder: null,
  subagents: [],
  author: "",
  toggle() {},
  async uncut() {},
});

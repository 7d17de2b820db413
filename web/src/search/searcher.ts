// The answer to what is typed. The last answer stays until the next has come, so that nothing flickers.

import { asFailure, type Failure } from "../api/failure";
import { createStore } from "../state/store";
import type { Hit } from "./hits";

export interface Question {
  q: string;
  limit: number;
}

export interface Found {
  hits: Hit[];
  /** A greater limit would give more. */
  more: boolean;
  /** On a hub: which machines are missing from it. */
  gaps?: string;
}

export interface Answered extends Found {
  /** What this answers, which may no longer be what is typed. */
  question: Question;
  failure?: Failure;
}

const NOTHING: Found = { hits: [], more: false };

/** `merge` joins two answers to one query. */
export function createSearcher(
  find: (question: Question) => Promise<Found>,
  merge: (old: Hit[], fresh: Hit[]) => Hit[],
) {
  let question: Question = { q: "", limit: 0 };
  const state = createStore<Answered>({ question, ...NOTHING });
  let [lastSent, lastShown] = [0, 0];

  async function refresh() {
    const [asked, number] = [question, ++lastSent];
    const answer = asked.q ? await find(asked).catch(asFailure) : NOTHING;
    if (asked !== question || number < lastShown) return;
    lastShown = number;
    const old = state.get().question.q === asked.q ? state.get() : NOTHING;
    if (answer instanceof Error) state.set({ ...old, question: asked, failure: answer });
    else state.set({ question: asked, more: answer.more, gaps: answer.gaps, hits: merge(old.hits, answer.hits) });
  }

  return {
    state,
    refresh,
    /** An answer that is under way may still hold these, so it is asked for again. */
    drop(ids: string[]) {
      state.set({ ...state.get(), hits: state.get().hits.filter((hit) => !ids.includes(hit.id)) });
      question = { ...question };
      return refresh();
    },
    ask(next: Question) {
      question = next;
      return refresh();
    },
  };
}

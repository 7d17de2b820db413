// Turns the server's results, one for each session, into what is listed: one hit for each card.

import type { Card, Schemas, SearchResult } from "../api/types";
import type { Route } from "../navigation/route";

/** A stretch of a snippet. */
export interface Piece {
  text: string;
  matched: boolean;
}

export interface Snippet {
  /** Unique within its hit. */
  key: string;
  pieces: Piece[];
  place: Schemas["SnippetPlace"];
}

type Facts = Pick<Card, "id" | "title" | "column" | "project_name" | "branch" | "updated_at">;

export interface Hit extends Facts {
  /** The title, with its matches. */
  heading: Piece[];
  snippets: Snippet[];
}

const MOST_SNIPPETS = 3;
/** They go into the address. */
const MOST_WORDS = 8;

/** `highlights` count code points, where a string's own indexes count halves of some. */
export function toPieces(text: string, highlights: number[][]): Piece[] {
  const pieces: Piece[] = [];
  for (const [index, letter] of [...text].entries()) {
    const matched = highlights.some(([start = 0, end = 0]) => start <= index && index < end);
    const last = pieces.at(-1);
    if (last?.matched === matched) last.text += letter;
    else pieces.push({ text: letter, matched });
  }
  return pieces;
}

const textOf = (pieces: Piece[]) => pieces.map(({ text }) => text).join("");

/** Cuts what precedes the first match to about `room` letters, so that a short line still shows the match. */
export function leadIn(pieces: Piece[], room: number): Piece[] {
  const [first, ...rest] = pieces;
  if (!first || first.matched || rest.length === 0) return pieces;
  const letters = [...first.text];
  if (letters.length <= room) return pieces;
  const kept = letters.slice(-room).join("");
  return [{ text: `…${kept.replace(/^\S{0,12}\s+/, "")}`, matched: false }, ...rest];
}

export function hitOfCard({ id, title, column, project_name, branch, updated_at }: Facts): Hit {
  return { id, title, column, project_name, branch, updated_at, heading: toPieces(title, []), snippets: [] };
}

export function toHits(results: SearchResult[]): Hit[] {
  const hits = new Map<string, Hit>();
  for (const result of results) {
    const hit = hits.get(result.card_id) ?? hitOfCard({ ...result, id: result.card_id });
    hits.set(hit.id, hit);
    for (const [index, place] of result.places.entries()) {
      const text = result.snippets[index] ?? "";
      const snippet = { key: place.entry ?? text, pieces: toPieces(text, place.highlights), place };
      const isNew = !hit.snippets.some(({ key, pieces }) => key === snippet.key || textOf(pieces) === text);
      if (place.kind === "title" && text === hit.title) hit.heading = snippet.pieces;
      else if (isNew && hit.snippets.length < MOST_SNIPPETS) hit.snippets.push(snippet);
    }
  }
  return [...hits.values()];
}

/** For a later answer to the same query: what shows stays where it is, and the rest joins below. */
export function inShownOrder(shown: Hit[], fresh: Hit[]): Hit[] {
  // A card that was found before its session was indexed still lacks its snippets.
  const kept = shown.map((hit) => (hit.snippets.length > 0 ? hit : (fresh.find(({ id }) => id === hit.id) ?? hit)));
  return [...kept, ...fresh.filter(({ id }) => !shown.some((hit) => hit.id === id))];
}

/** The best snippet that is a place in the conversation, or else the best. */
export function leadingSnippet({ snippets }: Hit): Snippet | undefined {
  return snippets.find(({ place }) => place.entry) ?? snippets[0];
}

/** Where a snippet leads. The words are those that the server matched, so the page needs none of its rules. */
export function destination(hit: Hit, snippet?: Snippet): Partial<Route> {
  const matches = snippet?.pieces.flatMap(({ text, matched }) => (matched ? text.split(/\s+/) : [])) ?? [];
  return {
    card: hit.id,
    tab: "conversation",
    agent: snippet?.place.agent ?? "",
    at: snippet?.place.entry ?? "",
    words: [...new Set(matches.filter(Boolean))].slice(0, MOST_WORDS).join(" "),
  };
}

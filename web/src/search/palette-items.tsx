// The palette's rows for cards and for the history.

import { TextSearch } from "lucide-react";
import type { Card } from "../api/types";
import { lookOf } from "../card/vocabulary";
import { cardItem, type Item } from "../commands/palette-items";
import { wordMatcher } from "../filters/match";
import { isPhone } from "../state/environment";
import { type Hit, hitOfCard, leadIn, leadingSnippet, type Snippet, toPieces } from "./hits";
import { openHit, showAllResults } from "./open";
import { HitHead, HitLine, kindOf } from "./parts";

const LONGEST_LINE = 160;

function lineOf(snippet: Snippet) {
  return <HitLine label={kindOf(snippet)} pieces={leadIn(snippet.pieces, isPhone.get() ? 12 : 36)} />;
}

function hitItem(hit: Hit, snippet: Snippet | undefined, line = snippet && lineOf(snippet)): Item {
  const view = (
    <>
      <HitHead hit={hit} />
      {line}
    </>
  );
  return { id: hit.id, label: hit.title, view, run: () => openHit(hit, snippet) };
}

/** The card with its best snippet, and then a row for the next. */
export function historyItems(hit: Hit): Item[] {
  const best = leadingSnippet(hit);
  const next = hit.snippets.find((snippet) => snippet !== best);
  const first = hitItem(hit, best);
  if (!next) return [first];
  return [first, { id: `${hit.id}:next`, label: hit.title, view: lineOf(next), run: () => openHit(hit, next) }];
}

/** A card that the page found by itself. It always has two lines, so that no row moves when its snippet comes. */
export function foundCardItem(card: Card, q: string, hit = hitOfCard(card)): Item {
  // Whoever types the name of a session that is running wants to see what it does now.
  const snippet = card.live && wordMatcher(q)(card.title) ? undefined : leadingSnippet(hit);
  if (snippet) return hitItem(hit, snippet);
  const now = (card.detail ?? card.first_prompt ?? lookOf(card).label).slice(0, LONGEST_LINE);
  const line = <HitLine label={card.live ? "Now" : ""} pieces={toPieces(now, [])} />;
  return { ...hitItem(hit, undefined, line), run: cardItem(card).run };
}

export function allResultsItem(q: string): Item {
  return {
    id: "all-results",
    icon: <TextSearch />,
    label: "Show all results",
    binding: "Mod+Enter",
    run: () => showAllResults(q),
  };
}

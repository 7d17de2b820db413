// Answering by key, menu, palette or drag. Each acts on the first ask of the card as it was when the gesture began.

import { Check, CheckCheck, CornerDownLeft, MessageSquareX, Reply, X } from "lucide-react";
import type { Answer, Ask, Card } from "../api/types";
import type { Control } from "../card/actions";
import { openCard, route } from "../navigation/navigate";
import { createStore } from "../state/store";
import { toast } from "../ui/toasts";
import { ALLOW, answer, isOpen, tellNotReady } from "./answer";
import { changeDraft, denialIn, draftOf, focusWanted } from "./drafts";
import { soleChoice } from "./excerpt";
import { spell } from "./marks";
import { type Extent, viewsOf } from "./sight";

export const KEYS = { allow: "y", always: "Shift+y", deny: "Shift+n", explain: "Shift+m" };

/** The ask that is folded away in the open card. */
export const foldedAsk = createStore("");

export function showWhole(ask: Ask) {
  foldedAsk.set("");
  openCard(ask.card_id);
}

export function startAnswering(ask: Ask) {
  if (route.get().page !== "inbox" || route.get().card) showWhole(ask);
  focusWanted.set(ask.id);
}

export function startDenying(ask: Ask) {
  if (viewsOf(ask.id).length === 0 || route.get().card) showWhole(ask);
  changeDraft(ask.id, { denying: true });
  focusWanted.set(ask.id);
}

const ENOUGH: Record<Extent, Extent[]> = {
  part: ["part", "content", "rules"],
  content: ["content", "rules"],
  rules: ["rules"],
};

/** Sends the answer if that much of the ask is on the screen, and otherwise puts it there. */
function answerIfSeen(ask: Ask, given: Answer, needed: Extent, mustBeSteady = true) {
  if (!isOpen(ask)) return toast({ text: "Nothing was sent.", hint: "That was answered or withdrawn meanwhile." });
  const views = viewsOf(ask.id).filter(({ extent }) => ENOUGH[needed].includes(extent));
  if (views.length === 0) return showWhole(ask);
  if (mustBeSteady && !views.some((view) => view.isSteady)) return tellNotReady();
  void answer(ask, given);
}

/** What a move to In Progress does. It takes too long to be a slip of the finger. */
export function approveByMove(ask: Ask) {
  if (ask.kind === "question" && isOpen(ask)) startAnswering(ask);
  else answerIfSeen(ask, ALLOW, "content", false);
}

/** Completes "Drop to". */
export function verbOfMove(ask: Ask): string {
  if (ask.kind === "question") return "answer it";
  if (viewsOf(ask.id).every(({ extent }) => extent === "part")) return "see it all";
  return ask.kind === "plan" ? "approve it" : "allow it";
}

function control(
  label: string,
  icon: Control["icon"],
  key: string,
  fits: (ask: Ask) => boolean,
  run: (ask: Ask) => void,
) {
  return {
    action: "answer",
    label,
    icon,
    key,
    fits: ({ asks: [ask] }: Card) => ask !== undefined && fits(ask),
    run: ({ asks: [ask] }: Card) => ask && run(ask),
  } as const;
}

const isPlan = (ask: Ask) => ask.kind === "plan";
const isQuestion = (ask: Ask) => ask.kind === "question";
const isCall = (ask: Ask) => !isPlan(ask) && !isQuestion(ask);
const hasRules = (ask: Ask) => isCall(ask) && ask.always.length > 0;
const sending = (given: Answer, needed: Extent) => (ask: Ask) => answerIfSeen(ask, given, needed);

export const ALWAYS: Answer = { type: "allow", always: true };
export const ACCEPT_EDITS: Answer = { type: "allow", accept_edits: true };

export const ANSWER_CONTROLS: Control[] = [
  control("Allow", Check, KEYS.allow, isCall, sending(ALLOW, "content")),
  control("Approve", Check, KEYS.allow, isPlan, sending(ALLOW, "content")),
  control("Answer…", Reply, KEYS.allow, isQuestion, startAnswering),
  control("Always allow", CheckCheck, KEYS.always, hasRules, sending(ALWAYS, "rules")),
  control("Approve and accept edits", CheckCheck, KEYS.always, isPlan, sending(ACCEPT_EDITS, "content")),
  control(
    "Deny",
    X,
    KEYS.deny,
    () => true,
    (ask) => answerIfSeen(ask, denialIn(draftOf(ask.id)), "part"),
  ),
  control("Deny with a message…", MessageSquareX, KEYS.explain, () => true, startDenying),
];

/** In an open card the digits are its tabs, until the question has the focus. */
export function optionControls({ asks: [ask] }: Card): Control[] {
  const options = (ask && soleChoice(ask)?.options.slice(0, 9)) ?? [];
  return options.map(({ label }, index) =>
    control(
      `Answer: ${spell(label)}`,
      CornerDownLeft,
      route.get().card ? "" : String(index + 1),
      isQuestion,
      sending({ type: "reply", answers: [[label]] }, "content"),
    ),
  );
}

import { asFailure } from "../api/failure";
import type { Card, Edit } from "../api/types";
import { submitEdit } from "../live/cards";
import { toast } from "../ui/toasts";
import { COLUMNS } from "./vocabulary";

const LONGEST_NAME = 40;

export function named(card: Card): string {
  const letters = [...card.title];
  return `“${letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME).join("").trimEnd()}…` : card.title}”`;
}

/** The edit that brings a card back, if the server offers one. */
function wayBack(before: Card, after: Card): Edit | undefined {
  const restore: Edit | undefined = after.actions.includes("restore") ? { type: "restore" } : undefined;
  if (before.column === "archive") return { type: "archive" };
  if (restore && !before.moved_by_hand) return restore;
  return after.move_targets.includes(before.column) ? { type: "move", column: before.column } : restore;
}

function reportMove(before: Card, after: Card, edit: Edit) {
  const asked = edit.type === "move" ? edit.column : edit.type === "archive" ? "archive" : after.column;
  const place = COLUMNS[after.column].label;
  const back = wayBack(before, after);
  const undo = back && (() => void attempt(after, back));
  if (asked !== after.column) {
    const hint = after.blocked ? `It goes to ${COLUMNS[asked].label} once it is answered.` : after.evidence.text;
    return toast({ text: `${named(after)} stays in ${place}.`, hint, undo });
  }

  const verb = before.column === "archive" ? "Restored" : "Moved";
  toast({
    text: asked === "archive" ? `Archived ${named(after)}` : `${verb} ${named(after)} to ${place}`,
    undo,
  });
}

async function attempt(card: Card, edit: Edit): Promise<Card | undefined> {
  try {
    return await submitEdit(card, edit);
  } catch (error) {
    const { message, hint } = asFailure(error);
    toast({ text: `${named(card)} was not changed: ${message}`, hint, failed: true });
    return undefined;
  }
}

/** Makes an edit, and tells the person where the card went or why it did not. Gives nothing if it failed. */
export async function editCard(card: Card, edit: Edit): Promise<Card | undefined> {
  const after = await attempt(card, edit);
  if (after && ["move", "archive", "restore"].includes(edit.type)) reportMove(card, after, edit);
  if (after && edit.type === "split")
    toast({ text: `Split a session off ${named(card)}`, hint: "It has a card of its own now." });
  return after;
}

import { api } from "../api/client";
import type { Card } from "../api/types";
import { overlay } from "../app/overlay";
import { shownColumn } from "../board/arrangement";
import { select } from "../board/selection";
import { commandCard } from "../card/drive";
import { named } from "../card/edit";
import { remember, submitEdit } from "../live/cards";
import { openCard, route } from "../navigation/navigate";
import { savedStore } from "../state/saved";
import { isSharedTask } from "../team/hub";
import { toast } from "../ui/toasts";
import { type Form, type Habits, taskOf } from "./form";

export const habits = savedStore<Habits>("task-habits", { project: "", worktree: true });

export async function createTask(form: Form, start: boolean, key: string) {
  const { project, title, machine } = form;
  if (machine) {
    const card = await api.create({ project, title, task: taskOf(form), machine, start }, key);
    const text = start
      ? `Starting ${named(card)} on ${card.machine}`
      : `Added ${named(card)} to the Backlog of ${card.machine}`;
    return toast({ text, hint: "Follow it on the hub's board." });
  }
  const card = await api.create({ project, title, task: taskOf(form) }, key);
  remember(card);
  habits.set({ ...habits.get(), project: card.project ?? "" });
  select(card.id);
  if (route.get().card) openCard(card.id, "conversation");
  if (start && isSharedTask(card)) return overlay.set({ kind: "start-on", card });
  // Apart from the saving, so that the dialog need not wait for a worktree to be set up.
  if (start) void commandCard(card, "start");
  const starts = start && card.actions.includes("start");
  if (starts) shownColumn.set("in_progress");
  const hint = card.hidden ? "Its project is hidden, so the board does not show it." : undefined;
  toast({ text: starts ? `Starting ${named(card)}` : `Added ${named(card)} to Backlog`, hint, topic: card.id });
}

export async function changeTask(card: Card, form: Form, start: boolean) {
  const project = form.project === card.project ? undefined : form.project;
  const changed = await submitEdit(card, { type: "edit_task", task: taskOf(form), title: form.title, project });
  if (start && isSharedTask(changed)) overlay.set({ kind: "start-on", card: changed });
  else if (start) void commandCard(changed, "start");
}

import type { Card } from "../api/types";

/** The goal that Claude Code has, or else the task's for as long as that is on its way there. */
export function goalOf({ goal, task, queue, operation, session_ids: sessions }: Card): string | null {
  if (goal) return goal.condition;
  if (!task?.goal) return null;
  const isQueued = queue.prompts.some(({ text }) => text === `/goal ${task.goal}`);
  return isQueued || sessions.length === 0 || operation === "starting" ? task.goal : null;
}

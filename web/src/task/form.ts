// What the task dialog shows, and what it sends. A draft holds only the fields that a person has changed.

import type { Card, Dependency, PermissionMode, Project, Task } from "../api/types";

export type Form = Task & { title: string; project: string; machine?: string | null };
export type Draft = Partial<Form>;

/** What the last new task had. The permission mode is left out on purpose: it is never inherited. */
export interface Habits {
  project: string;
  worktree: boolean;
}

export const BLANK_TASK: Task = {
  prompt: "",
  images: [],
  goal: null,
  worktree: false,
  worktree_name: null,
  background: false,
  model: null,
  permission_mode: null,
  remote: null,
};

export const PERMISSION_MODES: Record<PermissionMode, { label: string; note: string }> = {
  default: { label: "Ask first", note: "Asks before edits and commands" },
  acceptEdits: { label: "Accept edits", note: "Edits files without asking" },
  plan: { label: "Plan", note: "Reads, and proposes a plan" },
  auto: { label: "Auto", note: "Claude Code judges each action" },
  dontAsk: { label: "Never ask", note: "Denies what is not allowed already" },
  bypassPermissions: { label: "Bypass permissions", note: "Dangerous: runs anything, unasked" },
};

export function isOffered(project: Project): boolean {
  return project.exists && !project.settings.hidden;
}

/** `filtered` is the project that the board is narrowed to. */
export function newForm(draft: Draft, projects: Project[], habits: Habits, filtered: string): Form {
  const offered = projects.filter(isOffered).map(({ path }) => path);
  const project = draft.project ?? [filtered, habits.project, ...offered].find((path) => offered.includes(path)) ?? "";
  const isRepository = projects.find(({ path }) => path === project)?.is_repository;
  // Of a folder that was typed, nothing is known yet.
  const worktree = isRepository !== false && (draft.worktree ?? (isRepository === true && habits.worktree));
  return { ...BLANK_TASK, title: "", ...draft, project, worktree };
}

export function editForm(draft: Draft, projects: Project[], card: Card): Form {
  const form = {
    ...BLANK_TASK,
    ...card.task,
    title: card.renamed ? card.title : "",
    project: card.project ?? "",
    ...draft,
  };
  const isRepository = projects.find(({ path }) => path === form.project)?.is_repository;
  return { ...form, worktree: form.worktree && isRepository !== false };
}

export function taskOf({ title: _title, project: _project, machine: _machine, ...task }: Form): Task {
  // The server takes a name to mean that a worktree is wanted.
  return { ...task, worktree_name: task.worktree ? task.worktree_name : null };
}

export function isEmpty({ title, prompt, goal, images }: Form): boolean {
  return `${title}${prompt}${goal ?? ""}`.trim() === "" && images.length === 0;
}

/** Whether the task cannot start without that program. */
export function needs({ background, worktree, machine }: Form, program: Dependency): boolean {
  return !machine && { claude: true, tmux: !background, git: worktree }[program];
}

/** Whether a remote's folder holds the project. */
export function covers(folder: string, project: string): boolean {
  return `${project}/`.startsWith(folder.replace(/\/?$/, "/"));
}

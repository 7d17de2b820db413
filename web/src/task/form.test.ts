import { expect, test } from "vitest";
import { sampleCard } from "../api/samples";
import type { Project } from "../api/types";
import { BLANK_TASK, editForm, isEmpty, needs, newForm, taskOf } from "./form";

function project(path: string, fields: Partial<Project> = {}, hidden = false): Project {
  const settings = {
    name: null,
    hidden,
    muted: false,
    keep_history: null,
    template: null,
    model: null,
    permission_mode: null,
    copy: [],
    setup: null,
    issue_search: null,
    issue_template: null,
  };
  return {
    path,
    name: path,
    exists: true,
    is_repository: true,
    active_at: null,
    cards: 0,
    configured: false,
    keeps_history: true,
    settings,
    issue_defaults: { search: "", template: "", placeholders: [] },
    ...fields,
  };
}

const PROJECTS = [
  project("/hidden", {}, true),
  project("/gone", { exists: false }),
  project("/recent"),
  project("/usual"),
  project("/notes", { is_repository: false }),
];
const HABITS = { project: "/usual", worktree: true };

test.each([
  [{ project: "~/typed" }, "/usual", "/notes", "~/typed"],
  [{}, "/usual", "/notes", "/notes"],
  [{}, "/usual", "/on/another/machine", "/usual"],
  [{}, "/gone", "", "/recent"],
  [{}, "", "/hidden", "/recent"],
])("the draft %j, the habit %s and the filter %s give the project %s", (draft, habit, filter, chosen) => {
  expect(newForm(draft, PROJECTS, { ...HABITS, project: habit }, filter).project).toBe(chosen);
});

test.each([
  [{}, true],
  [{ worktree: false }, false],
  [{ project: "/notes", worktree: true }, false],
  [{ project: "~/typed" }, false],
  [{ project: "~/typed", worktree: true }, true],
])("with the draft %j, a worktree is %s", (draft, worktree) => {
  expect(newForm(draft, PROJECTS, HABITS, "").worktree).toBe(worktree);
});

test("a new task leaves the model and the permissions to the project", () => {
  expect(taskOf(newForm({ prompt: "Go" }, PROJECTS, HABITS, ""))).toEqual({
    ...BLANK_TASK,
    prompt: "Go",
    worktree: true,
  });
});

test("an edit keeps what it did not touch, and does not turn an automatic title into a given one", () => {
  const task = { ...BLANK_TASK, prompt: "Old", worktree: true, worktree_name: "mine", model: "opus" };
  const card = sampleCard("Old", { task, project: "/usual" });
  const form = editForm({ prompt: "New" }, PROJECTS, card);
  expect([form.title, taskOf(form)]).toEqual(["", { ...task, prompt: "New" }]);
  expect(taskOf(editForm({ worktree: false }, PROJECTS, card)).worktree_name).toBeNull();
});

test("an image or a goal is enough for a task, and spaces are not", () => {
  const drafts = [{ prompt: " \n", goal: "" }, { images: ["a"] }, { goal: "tests pass" }];
  expect(drafts.map((draft) => isEmpty(newForm(draft, [], HABITS, "")))).toEqual([true, false, false]);
});

test("a task needs tmux unless it is a job, and git only for a worktree", () => {
  const needed = (fields: Partial<typeof BLANK_TASK>) =>
    (["claude", "tmux", "git"] as const).filter((program) =>
      needs({ ...BLANK_TASK, title: "", project: "", ...fields }, program),
    );
  expect(needed({ worktree: false })).toEqual(["claude", "tmux"]);
  expect(needed({ worktree: true, background: true })).toEqual(["claude", "git"]);
});

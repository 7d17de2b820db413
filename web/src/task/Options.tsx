import { Check, Cpu, GitBranch, type LucideIcon, Moon, Shield, Target, TriangleAlert } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { PermissionMode, Project } from "../api/types";
import { isHub } from "../team/hub";
import { Choice, Option } from "./Choice";
import { type Draft, type Form, PERMISSION_MODES } from "./form";
import { RunOn } from "./RunOn";

/** Claude Code's names for the latest model of each size. */
const MODELS = ["opus", "sonnet", "haiku"];
const OTHER = "other";

interface OptionsProps {
  form: Form;
  project?: Project;
  isNew: boolean;
  change(fields: Draft): void;
}

/** How a task is to run. */
export function Options({ form, project, isNew, change }: OptionsProps) {
  const [typesModel, setTypesModel] = useState(form.model !== null && !MODELS.includes(form.model));
  const goalField = useRef<HTMLInputElement>(null);
  const nameField = useRef<HTMLInputElement>(null);
  const modelField = useRef<HTMLInputElement>(null);
  const { model: usualModel, permission_mode: usualMode } = project?.settings ?? {};
  const mode = form.permission_mode ?? usualMode;
  const bypasses = mode === "bypassPermissions";
  const outsideGit = project?.is_repository === false;

  function toggleGoal() {
    flushSync(() => change({ goal: form.goal === null ? "" : null }));
    goalField.current?.focus();
  }
  function nameWorktree() {
    flushSync(() => change({ worktree_name: "" }));
    nameField.current?.focus();
  }
  function chooseModel(model: string) {
    setTypesModel(model === OTHER);
    change({ model: model === OTHER ? null : model || null });
  }

  return (
    <>
      {form.goal !== null && (
        <label className="task-field">
          <Target />
          Goal
          <input
            ref={goalField}
            placeholder="Claude works on until this holds, such as: all tests pass"
            maxLength={1000}
            value={form.goal}
            onChange={({ target }) => change({ goal: target.value })}
          />
        </label>
      )}
      {form.worktree && form.worktree_name !== null && (
        <label className="task-field">
          <GitBranch />
          Worktree name
          <input
            ref={nameField}
            placeholder="Left empty, it comes from the title"
            autoCapitalize="none"
            spellCheck={false}
            maxLength={100}
            value={form.worktree_name}
            onChange={({ target }) => change({ worktree_name: target.value })}
          />
        </label>
      )}
      {typesModel && (
        <label className="task-field">
          <Cpu />
          Model name
          <input
            ref={modelField}
            placeholder="As claude --model takes it"
            autoCapitalize="none"
            spellCheck={false}
            maxLength={100}
            value={form.model ?? ""}
            onChange={({ target }) => change({ model: target.value || null })}
          />
        </label>
      )}
      <div className="task-options">
        <Toggle
          icon={GitBranch}
          label="Worktree"
          title={outsideGit ? "This folder is not a git repository" : "Work on a new branch, in a folder of its own"}
          on={form.worktree}
          disabled={outsideGit}
          toggle={() => change({ worktree: !form.worktree })}
        />
        <Toggle
          icon={Moon}
          label="Background"
          title={form.remote ? "A job cannot use a remote" : "Run as a Claude Code background job, and not in tmux"}
          disabled={Boolean(form.remote)}
          on={form.background}
          toggle={() => change({ background: !form.background })}
        />
        <Toggle
          icon={Target}
          label="Goal"
          title="A condition that Claude works on until it holds"
          on={form.goal !== null}
          toggle={toggleGoal}
        />
        <Choice
          icon={Cpu}
          name="Model"
          shown={form.model ?? usualModel}
          value={typesModel ? OTHER : (form.model ?? "")}
          choose={chooseModel}
          focusAfter={modelField}
        >
          <Option
            value=""
            label="Default"
            note={usualModel ? `The project's: ${usualModel}` : "Claude Code's own setting"}
          />
          {MODELS.map((model) => (
            <Option key={model} value={model} label={model} />
          ))}
          <Option value={OTHER} label="Another model…" />
        </Choice>
        <Choice
          icon={bypasses ? TriangleAlert : Shield}
          name="Permissions"
          shown={mode && PERMISSION_MODES[mode].label}
          dangerous={bypasses}
          value={form.permission_mode ?? ""}
          choose={(next) => change({ permission_mode: (next || null) as PermissionMode | null })}
        >
          <Option
            value=""
            label="Default"
            note={usualMode ? `The project's: ${PERMISSION_MODES[usualMode].label}` : "Claude Code's own setting"}
          />
          {Object.entries(PERMISSION_MODES)
            .filter(([value]) => !isHub || value !== "bypassPermissions")
            .map(([value, words]) => (
              <Option key={value} value={value} {...words} dangerous={value === "bypassPermissions"} />
            ))}
        </Choice>
        {!isHub && <RunOn form={form} isNew={isNew} change={change} />}
        {form.worktree && form.worktree_name === null && (
          <button type="button" className="button subtle wide-only" onClick={nameWorktree}>
            Name the worktree
          </button>
        )}
      </div>
      {bypasses && (
        <p className="callout" data-callout="wrong">
          <strong data-tone="wrong">Dangerous</strong>
          Claude will run any command and change any file without asking, also outside the project.
        </p>
      )}
    </>
  );
}

interface ToggleProps {
  icon: LucideIcon;
  label: string;
  title: string;
  on: boolean;
  disabled?: boolean;
  toggle(): void;
}

function Toggle({ icon: Icon, label, title, on, disabled, toggle }: ToggleProps) {
  return (
    <button
      type="button"
      className="button option"
      title={title}
      aria-pressed={on}
      disabled={disabled}
      onClick={toggle}
    >
      {on ? <Check /> : <Icon />}
      {label}
    </button>
  );
}

import type { Project, Schemas } from "../api/types";
import { overlay } from "../app/overlay";
import { baseName } from "../format/paths";
import { IssueSettings } from "../github/IssueSettings";
import { PERMISSION_MODES } from "../task/form";
import { ChoiceSetting, Refusal, SwitchSetting, TextSetting } from "./Rows";
import { requests } from "./requests";
import { useSaving } from "./use-saving";

const MODES = Object.entries(PERMISSION_MODES).map(([mode, { label }]): [string, string] => [mode, label]);

export function ProjectForm({ project, changed }: { project: Project; changed(project: Project): void }) {
  const { path, settings } = project;
  const resetting = useSaving();
  const change = (fields: Omit<Schemas["ProjectChange"], "path">) =>
    requests.setProject({ path, ...fields }).then(changed);
  const mode = settings.permission_mode;
  const reset = () =>
    overlay.set({
      kind: "confirm",
      title: `Reset ${project.name}?`,
      text: "Its name, template and other settings are taken out of the config. Its folder and its cards stay.",
      verb: "Reset",
      run: () => void resetting.attempt(() => requests.removeProject(path).then(changed)),
    });

  return (
    <fieldset className="project-form" aria-label={`Settings of ${project.name}`}>
      <TextSetting
        label="Name"
        placeholder={baseName(path)}
        value={settings.name ?? ""}
        save={(name) => change({ name })}
      />
      <SwitchSetting
        label="Hide from the board"
        about="Its sessions go on, and its cards are kept."
        value={settings.hidden ?? false}
        save={(hidden) => change({ hidden })}
      />
      <SwitchSetting
        label="Mute"
        about="Its cards send no notifications."
        value={settings.muted ?? false}
        save={(muted) => change({ muted })}
      />
      <SwitchSetting
        label="Keep history"
        about="Copies of its transcripts outlive Claude Code's 30 days."
        value={project.keeps_history}
        save={(keep_history) => change({ keep_history })}
      />
      <TextSetting
        label="Model"
        about="Such as opus or sonnet."
        placeholder="Claude Code's own setting"
        value={settings.model ?? ""}
        save={(model) => change({ model })}
      />
      <ChoiceSetting
        label="Permissions"
        about={
          mode && (
            <span data-tone={mode === "bypassPermissions" ? "wrong" : undefined}>{PERMISSION_MODES[mode].note}</span>
          )
        }
        choices={[["", "Claude Code's own setting"], ...MODES]}
        value={mode ?? ""}
        save={(permission_mode) => change({ permission_mode })}
      />
      <TextSetting
        label="Prompt template"
        about={
          <>
            Goes around each task's first prompt, which takes the place of <code>{"{prompt}"}</code>.
          </>
        }
        placeholder={"{prompt}\n\nRun the tests before you finish."}
        lines
        value={settings.template ?? ""}
        save={(template) => change({ template })}
      />
      {project.is_repository && (
        <>
          <TextSetting
            label="Files to copy"
            about="Into each new worktree, one to a line. For files that git ignores."
            placeholder=".env"
            lines
            code
            value={settings.copy?.join("\n") ?? ""}
            save={(files) => change({ copy: files.split("\n") })}
          />
          <TextSetting
            label="Set-up command"
            about="Runs in each new worktree before Claude starts."
            placeholder="npm ci"
            lines
            code
            value={settings.setup ?? ""}
            save={(setup) => change({ setup })}
          />
          <IssueSettings project={project} change={change} />
        </>
      )}
      {project.configured && (
        <div className="setting" data-layout="below">
          <button type="button" className="button" onClick={reset}>
            Reset to the defaults…
          </button>
          <Refusal failure={resetting.failure} />
        </div>
      )}
    </fieldset>
  );
}

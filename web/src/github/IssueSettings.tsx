import type { Project, Schemas } from "../api/types";
import { SwitchSetting, TextSetting } from "../settings/Rows";
import { Hint } from "../ui/Hint";

interface Props {
  project: Project;
  change(fields: Omit<Schemas["ProjectChange"], "path">): Promise<unknown>;
}

/** To the server an empty search means none. Here that is a switch, so an emptied field gives the default back. */
export function IssueSettings({ project: { settings, issue_defaults: defaults }, change }: Props) {
  const isOn = settings.issue_search !== "";
  const placeholders = defaults.placeholders.map((name) => `\`${name}\``).join(", ");
  return (
    <>
      <SwitchSetting
        label="Issues in Backlog"
        about="Each GitHub issue that the search finds gets a card. None starts by itself."
        value={isOn}
        save={(on) => change({ issue_search: on ? defaults.search : "" })}
      />
      {isOn && (
        <>
          <TextSetting
            label="Issue search"
            about="As on GitHub, within this repository."
            placeholder={defaults.search}
            code
            value={settings.issue_search ?? ""}
            save={(search) => change({ issue_search: search.trim() || defaults.search })}
          />
          <TextSetting
            label="Issue template"
            about={<Hint text={`The prompt of an issue's task. It may use ${placeholders}.`} />}
            lines
            value={settings.issue_template ?? defaults.template}
            save={(issue_template) => change({ issue_template })}
          />
        </>
      )}
    </>
  );
}

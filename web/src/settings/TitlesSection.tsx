import type { Schemas } from "../api/types";
import { Section, SwitchSetting } from "./Rows";

interface Props {
  settings: Schemas["Settings"];
  change(fields: Schemas["SettingsChange"]): Promise<unknown>;
}

export function TitlesSection({ settings, change }: Props) {
  return (
    <Section title="Titles" about="A title that you gave is never replaced. Earlier titles stay in the timeline.">
      <SwitchSetting
        label="Follow the work"
        about="A card gets a new title when its conversation turns to another subject."
        value={settings.retitle}
        save={(retitle) => change({ retitle })}
      />
      {settings.retitle && (
        <SwitchSetting
          label="Let a model word them"
          about="Sends the prompts that began the new subject to Haiku, through your Claude Code login. At most 12 an hour."
          value={settings.retitle_with_model}
          save={(retitle_with_model) => change({ retitle_with_model })}
        />
      )}
    </Section>
  );
}

import "./settings.css";
import { TriangleAlert } from "lucide-react";
import { useRef } from "react";
import type { Schemas } from "../api/types";
import { DevicesSection } from "../devices/DevicesSection";
import { GatesSection } from "../gates/GatesSection";
import { GitHubSection } from "../github/GitHubSection";
import { HistorySection } from "../history/HistorySection";
import { boardStatus } from "../live/cards";
import { NotificationsSection } from "../notifications/NotificationsSection";
import { useStore } from "../state/store";
import { SharingSection } from "../team/SharingSection";
import { Hint } from "../ui/Hint";
import { Failed, Loading } from "../ui/Placeholder";
import { Contents } from "./Contents";
import { HooksSection } from "./HooksSection";
import { Projects } from "./Projects";
import { Section, TextSetting } from "./Rows";
import { requests } from "./requests";
import { TitlesSection } from "./TitlesSection";
import { useStored } from "./use-stored";

export function SettingsPage() {
  const missing = useStore(boardStatus)?.missing ?? [];
  const { data: settings, failure, refresh, set } = useStored(requests.settings, missing.length);
  const page = useRef<HTMLDivElement>(null);
  if (!settings)
    return failure ? <Failed title="The settings did not load" failure={failure} retry={refresh} /> : <Loading />;

  const change = (fields: Schemas["SettingsChange"]) => requests.changeSettings(fields).then(set);
  return (
    <div ref={page} className="settings">
      <Contents page={page} />
      <header>
        <p className="settings-title" aria-hidden>
          Settings
        </p>
        <p className="quiet">
          Each change is saved to <code>{settings.file}</code>, which you can also edit by hand.
        </p>
      </header>
      {missing.length > 0 && (
        <Section title="Missing programs" about="The board works without them. Controls that need one are greyed out.">
          {missing.map(({ program, message, hint }) => (
            <div key={program} className="setting-notice">
              <TriangleAlert data-tone="attention" />
              <div className="setting-words">
                <strong>{message}</strong>
                <p>
                  <Hint text={hint} />
                </p>
              </div>
            </div>
          ))}
        </Section>
      )}
      <Section title="General">
        <TextSetting
          label="Archive after"
          about="How long a closed card stays on the board, such as 12h or 7d."
          value={settings.archive_after}
          save={(archive_after) => change({ archive_after })}
        />
        <TextSetting
          label="Editor"
          about="The command that opens a folder, such as code, zed or nvim."
          placeholder="Automatic"
          code
          value={settings.editor ?? ""}
          save={(editor) => change({ editor })}
        />
        <TextSetting
          label="Claude Code"
          about={
            settings.claude_found ? (
              <>
                Found at <code>{settings.claude_found}</code>
              </>
            ) : (
              "Not found. Give the path of its program."
            )
          }
          placeholder="claude"
          code
          value={settings.claude ?? ""}
          save={(claude) => change({ claude })}
        />
      </Section>
      <TitlesSection settings={settings} change={change} />
      <HooksSection />
      <GatesSection />
      <NotificationsSection />
      <DevicesSection />
      <SharingSection />
      <GitHubSection />
      <HistorySection />
      <Projects />
    </div>
  );
}

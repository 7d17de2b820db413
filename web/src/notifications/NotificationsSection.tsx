import "./notifications.css";
import { Plus } from "lucide-react";
import type { Schemas } from "../api/types";
import { overlay } from "../app/overlay";
import { boardStatus } from "../live/cards";
import { Checking, Section, SwitchSetting, TextSetting } from "../settings/Rows";
import { useStored } from "../settings/use-stored";
import { useStore } from "../state/store";
import { AddChannel } from "./AddChannel";
import { BrowserRow } from "./BrowserRow";
import { ChannelRow } from "./ChannelRow";
import { PullRequestRows } from "./PullRequestRows";
import { requests } from "./requests";

const ABOUT = "One for each time that a card waits for you, unless you are already there.";

export function NotificationsSection() {
  // A banner comes or goes when a channel's result changes.
  const banners = useStore(boardStatus, (status) => status?.warnings.length);
  const { data: settings, failure, refresh, set } = useStored(requests.settings, banners);
  if (!settings) {
    return (
      <Section title="Notifications" about={ABOUT}>
        <Checking failure={failure} />
      </Section>
    );
  }
  const change = (fields: Schemas["NotificationChange"]) => requests.change(fields).then(set);
  // The server may stand in another zone than the person.
  const zone = settings.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  return (
    <Section title="Notifications" about={ABOUT}>
      <BrowserRow />
      {settings.channels.map((channel) => (
        <ChannelRow key={channel.name} channel={channel} changed={refresh} />
      ))}
      <button
        type="button"
        className="settings-entry quiet"
        onClick={() => overlay.set({ kind: "dialog", element: <AddChannel added={refresh} /> })}
      >
        <Plus /> Add a channel…
      </button>
      <TextSetting
        label="Grace period"
        about="What you answer within this time sends nothing."
        value={settings.grace}
        save={(grace) => change({ grace })}
      />
      <TextSetting
        label="Shortest turn"
        about="A shorter turn that merely ends sends nothing."
        value={settings.shortest_turn}
        save={(shortest_turn) => change({ shortest_turn })}
      />
      <TextSetting
        label="Quiet hours"
        about="Such as 22:00-07:00. What still waits at their end comes as one notification."
        placeholder="None"
        value={settings.quiet_hours ?? ""}
        save={(quiet_hours) => change({ quiet_hours, time_zone: quiet_hours.trim() ? zone : undefined })}
      />
      {settings.quiet_hours && (
        <TextSetting
          label="Time zone"
          about="That of the quiet hours, such as Europe/Paris."
          placeholder="The server's own"
          value={settings.time_zone ?? ""}
          save={(time_zone) => change({ time_zone })}
        />
      )}
      <SwitchSetting
        label="Titles only"
        about="Leave out commands, Claude's words and the project."
        value={settings.titles_only}
        save={(titles_only) => change({ titles_only })}
      />
      <PullRequestRows kinds={settings.pull_requests} changed={set} />
    </Section>
  );
}

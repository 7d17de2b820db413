import "../settings/settings.css";
import "./team.css";
import { useRef } from "react";
import { boardStatus } from "../live/cards";
import { Contents } from "../settings/Contents";
import { useStored } from "../settings/use-stored";
import { useStore } from "../state/store";
import { Failed, Loading } from "../ui/Placeholder";
import { AccountSections } from "./AccountSections";
import { loadTeam } from "./requests";
import { MachinesSection, PeopleSection } from "./TeamSections";

const onlineCount = (sources: { state: string }[] = []) =>
  sources.length * 1e4 + sources.filter(({ state }) => state === "ready").length;

export function HubSettings() {
  const machinesVersion = useStore(boardStatus, (status) => onlineCount(status?.sources));
  const { data: team, failure, refresh } = useStored(loadTeam, machinesVersion);
  const page = useRef<HTMLDivElement>(null);
  if (!team)
    return failure ? <Failed title="The settings did not load" failure={failure} retry={refresh} /> : <Loading />;
  return (
    <div ref={page} className="settings">
      <Contents page={page} />
      <header>
        <p className="settings-title" aria-hidden>
          Team
        </p>
        <p className="quiet">What a machine shares is decided on that machine, by its owner.</p>
      </header>
      <MachinesSection team={team} changed={refresh} />
      <PeopleSection team={team} changed={refresh} />
      <AccountSections me={team.me} />
    </div>
  );
}

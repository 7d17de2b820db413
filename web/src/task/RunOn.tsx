import { Server } from "lucide-react";
import { useCallback } from "react";
import { client, unwrap } from "../api/client";
import { useResource } from "../api/use-resource";
import { counted } from "../format/numbers";
import { Choice, Option } from "./Choice";
import { covers, type Draft, type Form } from "./form";

const loadRemotes = () => unwrap(client.GET("/api/remotes"));

/** A task that is on the board belongs to this machine, so only a new one can go to another. */
export function RunOn({ form, isNew, change }: { form: Form; isNew: boolean; change(fields: Draft): void }) {
  const { project, remote, machine } = form;
  const loadMachines = useCallback(
    async () => (isNew && project ? unwrap(client.GET("/api/hub/machines", { params: { query: { project } } })) : []),
    [isNew, project],
  );
  const remotes = useResource(loadRemotes, 0).data?.filter(({ local }) => covers(local, project)) ?? [];
  const { data: machines = [], failure } = useResource(loadMachines, 0);

  function choose(value: string) {
    const name = value.slice(value.indexOf(":") + 1);
    if (value.startsWith("remote:")) change({ remote: name, machine: null, background: false });
    else change({ remote: null, machine: name || null });
  }

  return (
    <Choice
      icon={Server}
      name="Run on"
      shown={machine ?? remote}
      value={machine ? `machine:${machine}` : remote ? `remote:${remote}` : ""}
      choose={choose}
    >
      <Option value="" label="This machine" />
      {remotes.map(({ name, ssh }) => (
        <Option key={name} value={`remote:${name}`} label={name} note={`Commands over SSH, on ${ssh}`} />
      ))}
      {machines.map(({ name, online, working }, place) => {
        const load = working === 0 ? "idle" : `${counted(working, "card")} working`;
        const note = `The whole card · ${load}${place === 0 && machines.length > 1 ? " · least busy" : ""}`;
        return (
          <Option key={name} value={`machine:${name}`} label={name} note={online ? note : "Offline"} off={!online} />
        );
      })}
      {remotes.length === 0 && (
        <Option value="no-remote" label="Commands over SSH" note="Set up with andon remote add" off />
      )}
      {isNew && machines.length === 0 && (
        <Option
          value="no-machine"
          label="The whole card on another machine"
          note={failure ? "The hub does not answer" : "None on a hub has this project"}
          off
        />
      )}
    </Choice>
  );
}

import { Ban, Hand, Plus, Trash2 } from "lucide-react";
import type { ComponentProps } from "react";
import { overlay } from "../app/overlay";
import { baseName } from "../format/paths";
import { Refusal, Section } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { useStored } from "../settings/use-stored";
import { IconButton } from "../ui/IconButton";
import { GateDialog } from "./GateDialog";
import { requests, type SavedGate } from "./requests";

export function GatesSection() {
  const { data: gates = [], failure, refresh } = useStored(requests.gates);
  const removing = useSaving();
  const open = (props: Omit<ComponentProps<typeof GateDialog>, "saved">) =>
    overlay.set({ kind: "dialog", element: <GateDialog {...props} saved={refresh} /> });
  const remove = (name: string) =>
    overlay.set({
      kind: "confirm",
      title: `Remove the gate ${name}?`,
      text: "What it catches will no longer be held, also in sessions that are running now.",
      verb: "Remove",
      run: () => void removing.attempt(() => requests.remove(name).then(refresh)),
    });
  const trouble = removing.failure ?? failure;
  return (
    <Section
      title="Gates"
      about="Calls that must ask you first, or are denied. They hold in bypass mode, and with andon stopped."
    >
      {gates.map((gate) => (
        <div key={gate.name} className="gate-row">
          <button type="button" className="settings-entry" onClick={() => open({ start: gate, replaces: gate.name })}>
            <Summary gate={gate} />
          </button>
          <IconButton icon={Trash2} label={`Remove the gate ${gate.name}`} onClick={() => remove(gate.name)} />
        </div>
      ))}
      {trouble && (
        <div className="setting-notice">
          <Refusal failure={trouble} />
        </div>
      )}
      <button type="button" className="settings-entry quiet" onClick={() => open({ start: {} })}>
        <Plus />
        {gates.length > 0 ? "Add a gate…" : "Add a gate for pushes, deploys, secret files or a rule of your own…"}
      </button>
    </Section>
  );
}

function Summary({ gate: { name, commands, paths, tools, deny, project, card, card_title } }: { gate: SavedGate }) {
  const scope = project ? baseName(project) : card && (card_title ?? "Its card is gone");
  return (
    <>
      {deny ? <Ban /> : <Hand />}
      <strong className="truncate">{name}</strong>
      <code className="settings-path truncate quiet">{[...commands, ...paths, ...tools].join(", ")}</code>
      {scope && (
        <span className="chip" title={project ?? scope}>
          <span className="truncate">{scope}</span>
        </span>
      )}
      <span className="chip">{deny ? "Denies" : "Asks"}</span>
    </>
  );
}

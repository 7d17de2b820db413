import { Trash2 } from "lucide-react";
import { overlay } from "../app/overlay";
import { Refusal } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { Age } from "../ui/Age";
import { IconButton } from "../ui/IconButton";
import { KINDS } from "./kinds";
import { type Channel, requests } from "./requests";

export function ChannelRow({ channel: { name, kind, last }, changed }: { channel: Channel; changed(): void }) {
  const saving = useSaving();
  const isBusy = saving.stage === "busy";
  const { label, icon: Icon } = KINDS[kind];
  const remove = () =>
    overlay.set({
      kind: "confirm",
      title: `Remove ${name}?`,
      text: "It is taken out of the config, with its secrets.",
      verb: "Remove",
      run: () => void saving.attempt(() => requests.remove(name).then(changed)),
    });
  return (
    <div className="setting-notice">
      <Icon data-tone={last?.error ? "wrong" : "neutral"} />
      <div className="setting-words">
        <strong>{name === kind ? label : name}</strong> {name !== kind && <span className="quiet">{label}</span>}
        <p role="status">{isBusy ? "One moment…" : <Result last={last} />}</p>
        <Refusal failure={saving.failure} />
      </div>
      <button
        type="button"
        className="button"
        aria-label={`Test ${name}`}
        onClick={() => isBusy || saving.attempt(() => requests.test(name).then(changed))}
      >
        Test
      </button>
      <IconButton icon={Trash2} label={`Remove ${name}`} onClick={remove} />
    </div>
  );
}

function Result({ last }: Pick<Channel, "last">) {
  if (!last) return "Nothing has been sent yet.";
  const age = <Age at={last.at} long />;
  if (!last.error) return <>Sent {age}.</>;
  return (
    <>
      <span data-tone="wrong">Failed {age}.</span> {last.error}.{last.stopped && " It is off until a test succeeds."}
    </>
  );
}

import "./devices.css";
import { Globe, Smartphone } from "lucide-react";
import { overlay } from "../app/overlay";
import { Checking, Refusal, Section } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { useStored } from "../settings/use-stored";
import { Age } from "../ui/Age";
import { Guide } from "./Guide";
import { PairDialog } from "./PairDialog";
import { RenameDevice } from "./RenameDevice";
import { type Device, requests } from "./requests";

export function DevicesSection() {
  const { data: pairing, failure: pairingFailure } = useStored(requests.pairing);
  const { data: devices, failure, refresh } = useStored(requests.devices);
  const pair = () => overlay.set({ kind: "dialog", element: <PairDialog paired={refresh} /> });
  const trouble = failure ?? pairingFailure;
  return (
    <Section title="Devices" about="Answer from your phone. Each device has a token of its own, which you can revoke.">
      {pairing?.public_url && (
        <div className="setting-notice">
          <Globe />
          <div className="setting-words">
            <strong>{new URL(pairing.public_url).host}</strong>
            <p>{pairing.this_device ? "Pair other devices from your computer." : "Only paired devices get in here."}</p>
          </div>
          {!pairing.this_device && (
            <button type="button" className="button primary" onClick={pair}>
              Pair a device…
            </button>
          )}
        </div>
      )}
      {pairing && !pairing.public_url && <Guide />}
      {(trouble || !pairing) && <Checking failure={trouble} />}
      {devices?.map((device) => (
        <DeviceRow key={device.id} device={device} isThis={device.id === pairing?.this_device} changed={refresh} />
      ))}
    </Section>
  );
}

function DeviceRow({ device, isThis, changed }: { device: Device; isThis: boolean; changed(): void }) {
  const saving = useSaving();
  const rename = () => overlay.set({ kind: "dialog", element: <RenameDevice device={device} renamed={changed} /> });
  const revoke = () =>
    overlay.set({
      kind: "confirm",
      title: `Revoke ${device.name}?`,
      text: `${isThis ? "This device" : "It"} is signed out at once, and needs a new code to get in again.`,
      verb: "Revoke",
      run: () => saving.attempt(() => requests.revoke(device.id).then(isThis ? () => location.reload() : changed)),
    });
  return (
    <div className="setting-notice device">
      <Smartphone />
      <div className="setting-words">
        <strong>{device.name}</strong>
        <p>
          Paired <Age at={device.paired_at} long /> ·{" "}
          {isThis ? (
            "this device"
          ) : (
            <>
              seen <Age at={device.last_seen_at} long />
            </>
          )}
        </p>
        <Refusal failure={saving.failure} />
      </div>
      <div className="device-actions">
        <button type="button" className="button subtle" aria-label={`Rename ${device.name}`} onClick={rename}>
          Rename
        </button>
        <button type="button" className="button" aria-label={`Revoke ${device.name}`} onClick={revoke}>
          Revoke
        </button>
      </div>
    </div>
  );
}

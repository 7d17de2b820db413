import { useEffect, useState } from "react";
import { useResource } from "../api/use-resource";
import { closeOverlay } from "../app/overlay";
import { Refusal } from "../settings/Rows";
import { Modal } from "../ui/Modal";
import { toast } from "../ui/toasts";
import { requests } from "./requests";

const CHECK_GAP_MS = 1_000;

async function begin() {
  const known = new Set((await requests.devices()).map(({ id }) => id));
  return { known, ...(await requests.newCode()) };
}

/** Shows a code, and closes when a device has used it. */
export function PairDialog({ paired }: { paired(): void }) {
  const { data: offer, failure, refresh } = useResource(begin, 0);
  const [now, setNow] = useState(Date.now);
  const secondsLeft = offer ? Math.floor((Date.parse(offer.expires_at) - now) / 1000) : 0;
  const isOpen = secondsLeft > 0;

  useEffect(() => {
    if (!offer || !isOpen) return;
    let isWatching = true;
    async function check() {
      setNow(Date.now());
      const devices = await requests.devices().catch(() => []);
      const device = devices.find(({ id }) => !offer?.known.has(id));
      if (!device || !isWatching) return;
      isWatching = false;
      closeOverlay();
      paired();
      toast({ text: `Paired ${device.name}` });
    }
    void check();
    const timer = setInterval(check, CHECK_GAP_MS);
    return () => {
      isWatching = false;
      clearInterval(timer);
    };
  }, [offer, isOpen, paired]);

  return (
    <Modal title="Pair a device" className="pair-dialog" onClose={closeOverlay}>
      <div className="modal-form">
        <p className="modal-text">Scan this with its camera. The device can then do what you can do here.</p>
        <div className="pair-picture">
          {offer && isOpen && <img alt="QR code" src={`data:image/svg+xml,${encodeURIComponent(offer.qr_svg)}`} />}
          {(failure || offer) && !isOpen && (
            <button type="button" className="button" onClick={refresh}>
              Make a new code
            </button>
          )}
        </div>
        {offer && isOpen && (
          <p className="pair-by-hand">
            <span className="quiet">Or open {new URL(offer.url).origin} on it, and type</span>
            <code>{offer.code}</code>
          </p>
        )}
        <Refusal failure={failure} />
        <div className="modal-actions">
          <span className="quiet pair-time">
            {offer && (isOpen ? `For one device, within ${minutes(secondsLeft)}` : "The code has run out.")}
          </span>
          <button type="button" className="button" onClick={closeOverlay} data-autofocus>
            Close
          </button>
        </div>
      </div>
    </Modal>
  );
}

function minutes(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

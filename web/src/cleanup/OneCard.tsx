import { useCallback, useState } from "react";
import { asFailure } from "../api/failure";
import type { Card } from "../api/types";
import { useResource } from "../api/use-resource";
import { closeOverlay, overlay } from "../app/overlay";
import { commandCard } from "../card/drive";
import { named } from "../card/edit";
import { byteSize } from "../format/numbers";
import { useCard } from "../live/cards";
import { toast } from "../ui/toasts";
import { Frame } from "./Frame";
import { cleanUp, preview } from "./requests";
import { Summary } from "./Summary";

export function OneCard({ card: opened }: { card: Card }) {
  const card = useCard(opened);
  const [doing, setDoing] = useState<"cleaning" | "stopping" | null>(null);
  const load = useCallback(() => preview(opened.id), [opened.id]);
  // It looks again when the session starts or ends, and not at each of its steps.
  const isLive = card.actions.includes("stop") || card.operation === "stopping";
  const { data, failure, refresh } = useResource(load, Number(isLive));
  const cleanup = data?.[0];
  const isFree = cleanup?.obstacles.length === 0;

  async function run() {
    const own = overlay.get();
    setDoing("cleaning");
    try {
      const { bytes } = await cleanUp(card.id);
      toast({ text: `${named(card)} is cleaned up${bytes > 0 ? `, which freed ${byteSize(bytes)}` : ""}.` });
      if (overlay.get() === own) closeOverlay();
    } catch (error) {
      const { message, hint } = asFailure(error);
      toast({ text: message, hint, failed: true });
      refresh();
    }
    setDoing(null);
  }
  async function stop() {
    setDoing("stopping");
    await commandCard(card, "stop");
    setDoing(null);
  }

  // A turn that is running is not cut short from here.
  const isIdle = card.actions.includes("stop") && !card.actions.includes("interrupt") && card.column !== "in_progress";
  const canStop = isIdle && cleanup?.obstacles.some(({ kind }) => kind === "running");
  const [label, act] = isFree ? ["Clean up", run] : canStop ? ["Stop the session", stop] : ["Check again", refresh];
  const freed = cleanup?.bytes ? `Frees ${byteSize(cleanup.bytes)}` : "";
  return (
    <Frame
      isLoading={!cleanup}
      failure={doing ? undefined : failure}
      status={cleanup && !isFree ? "Nothing is removed while work could be lost." : freed}
      buttons={
        (cleanup || failure) && (
          <button
            key={label}
            type="button"
            className="button primary"
            disabled={doing !== null}
            onClick={() => void act()}
          >
            {doing ? { cleaning: "Cleaning up…", stopping: "Stopping…" }[doing] : label}
          </button>
        )
      }
    >
      {cleanup && <Summary cleanup={cleanup} />}
    </Frame>
  );
}

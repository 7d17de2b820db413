import { useEffect, useRef, useState } from "react";
import { asFailure, type Failure } from "../api/failure";
import { toast } from "../ui/toasts";

type Saving = { stage: "idle" | "busy" | "saved"; failure?: undefined } | { stage: "failed"; failure: Failure };

/** Runs one control's requests, and keeps how the last one went. `attempt` tells whether it succeeded. */
export function useSaving(notDone = "Not saved") {
  const [saving, setSaving] = useState<Saving>({ stage: "idle" });
  const isShown = useRef(true);
  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
    };
  }, []);

  async function attempt(request: () => Promise<unknown>): Promise<boolean> {
    setSaving({ stage: "busy" });
    try {
      await request();
      setSaving({ stage: "saved" });
      return true;
    } catch (error) {
      const failure = asFailure(error);
      if (isShown.current) setSaving({ stage: "failed", failure });
      else toast({ text: `${notDone}: ${failure.message}`, hint: failure.hint, failed: true });
      return false;
    }
  }
  return { ...saving, attempt, reset: () => setSaving({ stage: "idle" }) };
}

import { useState } from "react";
import { asFailure, type Failure } from "../api/failure";

type Saving = { stage: "idle" | "busy" | "saved"; failure?: undefined } | { stage: "failed"; failure: Failure };

/** Runs one control's requests, and keeps how the last one went. `attempt` tells whether it succeeded. */
export function useSaving() {
  const [saving, setSaving] = useState<Saving>({ stage: "idle" });
  async function attempt(request: () => Promise<unknown>): Promise<boolean> {
    setSaving({ stage: "busy" });
    try {
      await request();
      setSaving({ stage: "saved" });
      return true;
    } catch (error) {
      setSaving({ stage: "failed", failure: asFailure(error) });
      return false;
    }
  }
  return { ...saving, attempt, reset: () => setSaving({ stage: "idle" }) };
}

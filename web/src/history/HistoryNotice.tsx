import "../settings/settings.css";
import { DatabaseBackup } from "lucide-react";
import { asFailure } from "../api/failure";
import type { Schemas } from "../api/types";
import { boardStatus } from "../live/cards";
import { showSection } from "../settings/sections";
import { useStore } from "../state/store";
import { toast } from "../ui/toasts";
import { requests } from "./requests";

const isDue = (status: Schemas["BoardStatus"] | null | undefined) =>
  status?.announce_history && status.sources.some((source) => !source.mounted && source.state !== "missing");

/** Stays above the board, once this machine has files to keep, until the person has said yes or no. */
export function HistoryNotice() {
  if (!useStore(boardStatus, isDue)) return null;
  return (
    <aside className="banner offer" aria-label="Kept history">
      <DatabaseBackup />
      <p>
        <strong>Your sessions are kept.</strong>{" "}
        <span className="wide-only">
          Claude Code deletes them after 30 days, so andon holds a private copy on this machine.
        </span>
      </p>
      <button type="button" className="button subtle" onClick={() => showSection("History")}>
        Change…
      </button>
      <button type="button" className="button" onClick={agree}>
        Got it
      </button>
    </aside>
  );
}

async function agree() {
  try {
    await requests.change({ enabled: true });
  } catch (error) {
    const { message, hint } = asFailure(error);
    toast({ text: message, hint, failed: true });
  }
}

import { Server, ServerOff, TriangleAlert } from "lucide-react";
import type { Card, Schemas } from "../api/types";
import { counted } from "../format/numbers";

const STATES: Record<Schemas["SyncState"], string> = {
  pending: "not synced yet",
  syncing: "syncing",
  synced: "synced",
  offline: "offline",
  failed: "sync failed",
};
const MAX_NAMED = 3;

export function RemoteChip({ card: { remote } }: { card: Card }) {
  if (!remote) return null;
  const state = remote.sync?.state;
  return (
    <span className="chip" title={`Its shell commands run on ${remote.name}, over SSH`}>
      {state === "offline" || state === "failed" ? <ServerOff data-tone="attention" /> : <Server />}
      <span className="truncate">{remote.name}</span>
      {state && ` · ${STATES[state]}`}
    </span>
  );
}

/** Trouble with the link matters only while commands can run. A conflict stays until a person settles it. */
export function RemoteTrouble({ card: { remote, live } }: { card: Card }) {
  const { problem, conflicts = [] } = remote?.sync ?? {};
  const named = conflicts.slice(0, MAX_NAMED).join(", ") + (conflicts.length > MAX_NAMED ? ", …" : "");
  const conflict =
    conflicts.length > 0 && `${counted(conflicts.length, "conflict")}, with both versions kept: ${named}`;
  return [live && problem, conflict].map(
    (text) =>
      text && (
        <p key={text} className="card-caveat">
          <TriangleAlert data-tone="attention" />
          <span>{text}</span>
        </p>
      ),
  );
}

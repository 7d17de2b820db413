import { use, useCallback, useEffect, useState } from "react";
import { asFailure } from "../api/failure";
import type { Entry } from "../api/types";
import { toast } from "../ui/toasts";
import { ConversationContext } from "./context";

/** Fetches the rest of an entry that the server cut. With `atOnce` it does not wait to be asked. */
export function ShowAll({ entry, atOnce = false }: { entry: Entry; atOnce?: boolean }) {
  const { uncut } = use(ConversationContext);
  const [loading, setLoading] = useState(false);
  const load = useCallback(async () => {
    setLoading(true);
    await uncut(entry.id).catch((error) => {
      const { message, hint } = asFailure(error);
      toast({ text: `The rest did not load: ${message}`, hint, failed: true });
    });
    setLoading(false);
  }, [uncut, entry.id]);
  useEffect(() => {
    if (atOnce && entry.truncated) void load();
  }, [atOnce, entry.truncated, load]);

  if (!entry.truncated) return null;
  return (
    <button type="button" className="button show-all" disabled={loading} onClick={load}>
      {loading ? "Loading…" : "Show all"}
    </button>
  );
}

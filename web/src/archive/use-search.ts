import { useEffect, useState } from "react";
import { api } from "../api/client";
import type { Card } from "../api/types";

const MOST_FOUND = 8;
const TYPING_PAUSE_MS = 100;

/** `found` is null while the answer for these words is on its way. */
export function useArchiveSearch(q: string): { found: Card[] | null; failed?: boolean } {
  const [answer, setAnswer] = useState({ q: "", found: [] as Card[], failed: false });
  useEffect(() => {
    if (!q) return;
    let current = true;
    const timer = setTimeout(async () => {
      const found = await api.cards({ column: "archive", q, limit: MOST_FOUND }).catch(() => null);
      if (current) setAnswer({ q, found: found ?? [], failed: found === null });
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [q]);
  if (!q) return { found: [] };
  return answer.q === q ? answer : { found: null };
}

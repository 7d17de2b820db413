import { useState } from "react";
import { client, unwrap } from "../api/client";
import { requests } from "../gates/requests";
import type { AuditEntry } from "./use-trail";

/** Who may be chosen, whatever the filters now keep. `lookFurther` finds them, when the menu opens. */
export function useActors(events: AuditEntry[]) {
  const [actors, setActors] = useState(["Claude"]);
  const add = (names: string[]) => setActors((known) => [...new Set([...known, ...names])]);
  function lookFurther() {
    add(events.map(({ actor }) => actor));
    // A failure only leaves the menu shorter.
    void Promise.allSettled([
      unwrap(client.GET("/api/audit")).then(({ events }) => add(events.map(({ actor }) => actor))),
      requests.gates().then((gates) => add(gates.filter(({ deny }) => deny).map(({ name }) => name))),
    ]);
  }
  return { actors, lookFurther };
}

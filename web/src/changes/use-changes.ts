import { useEffect, useMemo } from "react";
import { client, unwrap } from "../api/client";
import type { Card, Schemas } from "../api/types";
import { useResource } from "../api/use-resource";
import { isVisible } from "../state/environment";
import type { ChangedFile } from "./lines";

export type Changes = Schemas["Changes"];

/** For edits that no session makes, such as a person's own. */
const LOOK_EVERY_MS = 4_000;
export const USUAL_CONTEXT = 3;
export const WHOLE_FILE = 1_000_000;

function createLoader(card: string) {
  const get = (query: { file?: string; context?: number; hunks?: "none" }) =>
    unwrap(client.GET("/api/cards/{card}/changes", { params: { path: { card }, query } }));
  /** By path, the context with which a file was asked for by itself. */
  const asked = new Map<string, number>();
  const contexts = new WeakMap<ChangedFile, number>();
  let last: Changes | undefined;

  async function complete(file: ChangedFile, before?: ChangedFile): Promise<ChangedFile> {
    const context = asked.get(file.path);
    // The same object keeps its highlighting.
    const kept = before?.version === file.version ? before : file;
    if (context === undefined || contexts.get(kept) === context) return kept;
    const whole = (await get({ file: file.path, context })).files[0] ?? file;
    contexts.set(whole, context);
    return whole;
  }

  async function load(): Promise<Changes> {
    const fresh = last && (await get({ hunks: "none" })).version === last.version ? last : await get({});
    const before = new Map(last?.files.map((file) => [file.path, file]));
    const files = await Promise.all(fresh.files.map((file) => complete(file, before.get(file.path))));
    if (fresh !== last || files.some((file, index) => file !== fresh.files[index])) last = { ...fresh, files };
    return last;
  }
  return { load, asked, contextOf: (file: ChangedFile) => contexts.get(file) ?? USUAL_CONTEXT };
}

export function useChanges(card: Card) {
  const { load, asked, contextOf } = useMemo(() => createLoader(card.id), [card.id]);
  const { data, failure, refresh } = useResource(load, card.seq);
  useEffect(() => {
    const look = () => isVisible.get() && refresh();
    const [timer, unsubscribe] = [setInterval(look, LOOK_EVERY_MS), isVisible.subscribe(look)];
    return () => {
      clearInterval(timer);
      unsubscribe();
    };
  }, [refresh]);

  function expand(file: ChangedFile, context: number) {
    asked.set(file.path, context);
    refresh();
  }
  return { changes: data, failure, refresh, expand, contextOf };
}

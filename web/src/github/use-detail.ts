import { useCallback, useState } from "react";
import type { Card, PullRequest } from "../api/types";
import { useResource } from "../api/use-resource";
import { requests } from "./requests";
import { versionOf } from "./standing";

/** Each read spends quota, so it reads again only when the card says that something has changed. */
export function useDetail({ id }: Card, pr: PullRequest) {
  const [isReading, setReading] = useState(true);
  const load = useCallback(() => {
    setReading(true);
    return requests.detail(id, pr.url).finally(() => setReading(false));
  }, [id, pr.url]);
  const { data: detail, ...rest } = useResource(load, versionOf(pr));
  return { detail, isReading, ...rest };
}

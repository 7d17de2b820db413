import { useEffect, useMemo, useState } from "react";
import { coalesce } from "../state/coalesce";
import { asFailure, type Failure } from "./failure";

const REFRESH_GAP_MS = 400;

/** Loads again whenever `version` changes, and keeps the last answer meanwhile. `load` must be stable. */
export function useResource<T>(load: () => Promise<T>, version: number | string) {
  const [state, setState] = useState<{ data?: T; failure?: Failure }>({});
  const refresh = useMemo(
    () =>
      coalesce(
        () =>
          load().then(
            (data) => setState({ data }),
            (error) => setState(({ data }) => ({ data, failure: asFailure(error) })),
          ),
        REFRESH_GAP_MS,
      ),
    [load],
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new version is the reason to load again
  useEffect(refresh, [refresh, version]);
  return { ...state, refresh };
}

import { useEffect, useState } from "react";
import { useResource } from "../api/use-resource";

/**
 * What a file holds. `set` shows a request's answer at once, and the file is read again whenever the window gets the
 * focus back, since it may have been edited by hand meanwhile.
 */
export function useStored<T>(load: () => Promise<T>, version = 0) {
  const { data: loaded, failure, refresh } = useResource(load, version);
  const [data, set] = useState(loaded);
  useEffect(() => set(loaded), [loaded]);
  useEffect(() => {
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [refresh]);
  return { data, failure, refresh, set };
}

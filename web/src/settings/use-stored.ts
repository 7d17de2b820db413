import { useEffect, useState } from "react";
import { useResource } from "../api/use-resource";

/**
 * What a file holds. A request's answer shows at once, and the file is read again whenever the window gets the focus
 * back, since it may have been edited by hand meanwhile.
 */
export function useStored<T>(load: () => Promise<T>, version = 0) {
  const { data, failure, refresh } = useResource(load, version);
  const [answered, setAnswered] = useState<{ over: T | undefined; value: T }>();
  useEffect(() => {
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [refresh]);
  return {
    data: answered && answered.over === data ? answered.value : data,
    failure,
    refresh,
    show: (value: T) => setAnswered({ over: data, value }),
  };
}

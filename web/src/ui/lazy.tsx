import { type ComponentType, type ReactNode, useEffect } from "react";
import { createChunk } from "../state/chunk";
import { useStore } from "../state/store";

/** A component whose code is left out of the first load. `preload` fetches it ahead. */
export function lazy<Props extends object>(fetch: () => Promise<ComponentType<Props>>, meanwhile: ReactNode = null) {
  const chunk = createChunk(fetch);
  // biome-ignore lint/correctness/noComponentHookFactories: it is called once for each component, as React.lazy is
  function Lazy(props: Props) {
    const { module: Loaded, error } = useStore(chunk.state);
    useEffect(chunk.load, []);
    if (error) throw error;
    return Loaded ? <Loaded {...props} /> : meanwhile;
  }
  return Object.assign(Lazy, { preload: chunk.load });
}

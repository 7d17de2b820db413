import { createStore } from "./store";

/**
 * Code that is left out of the first load. Unlike `React.lazy`, it draws at once if it was fetched ahead: Suspense
 * holds its fallback for 300 ms even then.
 */
export function createChunk<T>(fetchModule: () => Promise<T>) {
  const state = createStore<{ module?: T; error?: unknown }>({});
  let started = false;
  function load() {
    if (started) return;
    started = true;
    fetchModule().then(
      (module) => state.set({ module }),
      (error) => {
        started = false;
        state.set({ error });
      },
    );
  }
  return { state, load };
}

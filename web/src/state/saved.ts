import { createStore, type Store } from "./store";

const PREFIX = "andon:";
const stores = new Map<string, { store: Store<object>; reread(): void }>();

/**
 * A store that outlives a reload, and that all tabs of the page share. One key always gives the same store. Setting
 * it to `blank` frees its place. If the browser refuses to store it, it lasts as long as the page.
 */
export function savedStore<T extends object>(key: string, blank: T): Store<T> {
  const name = PREFIX + key;
  const known = stores.get(name);
  if (known) return known.store as Store<T>;

  function read(): T {
    try {
      const text = localStorage.getItem(name);
      return text ? { ...blank, ...JSON.parse(text) } : blank;
    } catch {
      return blank;
    }
  }
  const memory = createStore(read());
  function set(next: T) {
    memory.set(next);
    const text = JSON.stringify(next);
    try {
      if (text === JSON.stringify(blank)) localStorage.removeItem(name);
      else localStorage.setItem(name, text);
    } catch {}
  }
  const store = { ...memory, set };
  stores.set(name, { store, reread: () => memory.set(read()) });
  return store;
}

/** Removes all that this browser has saved for a card. */
export function dropSaved(card: string) {
  try {
    for (const name of Object.keys(localStorage).filter((name) => name.startsWith(PREFIX) && name.includes(card))) {
      localStorage.removeItem(name);
      stores.get(name)?.reread();
    }
  } catch {}
}

globalThis.addEventListener?.("storage", ({ key }) => stores.get(key ?? "")?.reread());

/** Runs `task` at once. Calls that come while it runs, or within `gapMs` after, become one more run. */
export function coalesce(task: () => unknown, gapMs: number): () => void {
  let busy = false;
  let wanted = false;
  async function run() {
    busy = true;
    wanted = false;
    try {
      await task();
    } finally {
      setTimeout(() => {
        busy = false;
        if (wanted) void run();
      }, gapMs);
    }
  }
  return () => {
    if (busy) wanted = true;
    else void run();
  };
}

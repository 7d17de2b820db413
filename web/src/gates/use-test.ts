import { useEffect, useRef, useState } from "react";
import { asFailure, type Failure } from "../api/failure";
import { requests, type Test, type TestResult } from "./requests";

const PAUSE_MS = 250;

/** Tests once the typing pauses, one request at a time. The last answer stays meanwhile, marked as stale. */
export function useTest(test: Test) {
  const asked = JSON.stringify(test);
  const [answer, setAnswer] = useState<{ asked?: string; result?: TestResult; failure?: Failure }>({});
  const running = useRef(Promise.resolve());
  useEffect(() => {
    let isWanted = true;
    async function run() {
      if (!isWanted) return;
      const outcome = await requests.test(JSON.parse(asked)).then(
        (result) => ({ result }),
        (error) => ({ failure: asFailure(error) }),
      );
      if (isWanted) setAnswer({ asked, ...outcome });
    }
    const timer = setTimeout(() => {
      running.current = running.current.then(run);
    }, PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [asked]);
  return { ...answer, isStale: answer.asked !== asked };
}

// What a test makes go wrong.

/** @import { Fault, Reply } from "./types.ts" */
import { failure } from "./rest.js";

const SECONDARY = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";

/** @type {Fault[]} */
const faults = [];
/** @type {((value?: unknown) => void)[]} */
const hanging = [];

/** @param {Fault} fault */
export const addFault = (fault) => void faults.push(fault);

export function clearFaults() {
  faults.length = 0;
  for (const release of hanging.splice(0)) release();
}

/** @param {string} request */
export function takeFaults(request) {
  const met = faults.filter(({ when = "", times = 1 }) => request.includes(when) && times > 0);
  for (const fault of met) if (fault.times) fault.times -= 1;
  return met;
}

/**
 * The reply that these faults put in place of the true one, if any.
 * @type {(met: Fault[]) => Promise<Reply | undefined>}
 */
export async function suffer(met) {
  for (const fault of met) {
    if (fault.kind === "hang") await new Promise((release) => hanging.push(release));
    if (fault.kind === "status") {
      const page = { status: fault.status, headers: { "content-type": "text/html" }, body: "<h1>Server Error</h1>" };
      return fault.status >= 500 ? page : failure(fault.status, "The request was refused");
    }
    if (fault.kind === "secondary") {
      const { status = 403, retryAfter } = fault;
      const reply =
        status === 200 ? { status, body: { errors: [{ message: SECONDARY }] } } : failure(status, SECONDARY);
      return { ...reply, headers: retryAfter === undefined ? {} : { "retry-after": retryAfter } };
    }
  }
}

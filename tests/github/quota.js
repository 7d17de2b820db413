// The primary rate limit. GraphQL and REST have one each.

import { GITHUB, state } from "./state.js";

const core = { limit: 5000, used: 0, reset: 0 };

/**
 * Null on an Enterprise host.
 * @param {string} host @param {"graphql" | "core"} resource @param {number} points
 */
export function spend(host, resource, points) {
  if (host !== GITHUB) return null;
  const [quota, seconds] = [resource === "core" ? core : state.quota, Math.floor(Date.now() / 1000)];
  // A test may set `used` before the first request has opened a window.
  if (quota.reset <= seconds) Object.assign(quota, { used: quota.reset ? 0 : quota.used, reset: seconds + 3600 });
  const isExceeded = quota.used >= quota.limit;
  if (!isExceeded) quota.used += points;
  const standing = { ...quota, remaining: Math.max(0, quota.limit - quota.used), resource };
  const headers = Object.fromEntries(Object.entries(standing).map(([name, value]) => [`x-ratelimit-${name}`, value]));
  return { ...standing, isExceeded, headers };
}

export const EXCEEDED = "API rate limit exceeded for user ID 1.";

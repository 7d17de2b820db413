import type { Schemas } from "../api/types";
import { navigate } from "../navigation/navigate";
import { parseRoute } from "../navigation/route";
import { savedStore } from "../state/saved";

/** Browsers have neither on a page that came over plain HTTP from another machine. */
export const canNotify = "serviceWorker" in navigator && "Notification" in window;

export const browserChoice = savedStore("notifications", { on: false });

export function isOn(): boolean {
  return canNotify && browserChoice.get().on && Notification.permission === "granted";
}

export async function turnOn() {
  const isAllowed = (await Notification.requestPermission()) === "granted";
  if (isAllowed) await worker();
  browserChoice.set({ on: isAllowed });
}

async function worker() {
  if (!(await navigator.serviceWorker.getRegistration())) await navigator.serviceWorker.register("/notices.js");
  return (await navigator.serviceWorker.ready).active;
}

export async function showNotice(notice: Schemas["Notice"]) {
  if (isOn()) (await worker())?.postMessage(notice);
}

/** The worker hands a click on a notification to one tab. */
export function followClicks() {
  if (!canNotify) return;
  navigator.serviceWorker.onmessage = ({ data: path }) => navigate(parseRoute(path, ""));
  // A worker that handles no requests is not checked for a new release by itself.
  if (isOn()) void navigator.serviceWorker.register("/notices.js").then((found) => found.update(), reportError);
}

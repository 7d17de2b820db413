// The service worker. Chrome on Android shows notifications only through one, and it is one for all tabs. It handles
// no requests, so the page is never served from a cache.

const shown = new Set();

addEventListener("install", () => skipWaiting());

addEventListener("message", (event) => {
  const { id, title, body, path } = event.data;
  if (shown.has(id)) return;
  shown.add(id);
  // The tag does the same if the browser has restarted this worker between two tabs.
  event.waitUntil(registration.showNotification(title, { body, tag: id, icon: "/icon-192.png", data: path }));
});

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});

async function open(path) {
  // The one that last had the focus comes first.
  const [tab] = await clients.matchAll({ type: "window", includeUncontrolled: true });
  if (!tab) return clients.openWindow(path);
  tab.postMessage(path);
  return tab.focus();
}

// Opens the live socket while the bundle is still on its way, so that the cards are there when it runs. It is a file
// because the CSP allows no inline script. `socket.ts` takes the socket over.

// A hub's page must first learn whether anyone is signed in.
if (!document.documentElement.hasAttribute("data-hub")) {
  const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/api/live`);
  const heard = [];
  socket.onmessage = (event) => heard.push(event.data);
  window.earlyLive = { socket, heard };
}

import { api } from "../api/client";
import { asFailure } from "../api/failure";
import type { Card, LiveMessage, Schemas } from "../api/types";
import { route } from "../navigation/navigate";
import { followClicks, showNotice } from "../notifications/browser";
import { coalesce } from "../state/coalesce";
import { isVisible } from "../state/environment";
import { createStore } from "../state/store";
import { isHub } from "../team/hub";
import { loadTeam } from "../team/requests";
import { type BoardMessage, boardStatus, receive } from "./cards";
import { isPresent } from "./presence";

declare global {
  interface Window {
    /** The socket that `early.js` opened, and what it has brought so far. */
    earlyLive?: { socket: WebSocket; heard: string[] };
  }
}

export const connection = createStore<"connecting" | "live" | "lost" | "signed_out">("connecting");

/** The server speaks every 15 seconds. A longer silence is a link that died without closing. */
const SILENCE_LIMIT_MS = 40_000;
const LONGEST_RETRY_MS = 5_000;
/** A hub may have thousands of cards to sort, and hundreds of changes a second. */
const FRAME_MS = isHub ? 100 : 16;
const LOOKING_REPEAT_MS = 10_000;

let socket: WebSocket | null = null;
let failures = 0;
let lookedAt: string | null = null;
let timer: ReturnType<typeof setTimeout> | undefined;

/** Of a snapshot that is still on its way. */
const parts: Card[] = [];
const inbox: BoardMessage[] = [];
// A timer, not an animation frame: a hidden tab gets no frames, and its title must still count.
const deliver = coalesce(() => receive(inbox.splice(0)), FRAME_MS);

function after(ms: number, task: () => void) {
  clearTimeout(timer);
  timer = setTimeout(task, ms);
}

/** One that has closed already would never say so again. */
function takeEarly() {
  const early = window.earlyLive;
  window.earlyLive = undefined;
  return early && early.socket.readyState <= WebSocket.OPEN ? early : undefined;
}

function open() {
  if (socket) return;
  parts.length = 0;
  const early = takeEarly();
  socket = early?.socket ?? new WebSocket(`${location.origin.replace(/^http/, "ws")}/api/live`);
  socket.onmessage = (event) => hear(JSON.parse(event.data));
  socket.onopen = reportLooking;
  socket.onclose = recover;
  after(SILENCE_LIMIT_MS, recover);
  for (const text of early?.heard ?? []) hear(JSON.parse(text));
  reportLooking();
}

function hear(message: LiveMessage) {
  after(SILENCE_LIMIT_MS, recover);
  if (message.type === "notice") return void showNotice(message.notice);
  if (message.type === "part") return void parts.push(...message.cards);
  if (message.type === "snapshot") {
    message.cards = [...parts.splice(0), ...message.cards];
    // A hub cuts the socket of someone whose role has changed.
    if (isHub && failures > 0) loadTeam().catch(() => {});
    // After an upgrade this page would load chunks of another build.
    const version = boardStatus.get()?.version;
    if (version && version !== message.status.version) location.reload();
    failures = 0;
    connection.set("live");
  }
  inbox.push(message);
  deliver();
}

/** The server holds back the notification of a card that a person is looking at. */
function reportLooking() {
  const card = (isPresent.get() && route.get().card) || null;
  if (socket?.readyState !== WebSocket.OPEN || !(card || lookedAt)) return;
  lookedAt = card;
  socket.send(JSON.stringify({ type: "looking", card } satisfies Schemas["LiveReport"]));
}

async function recover() {
  if (socket) {
    socket.onmessage = null;
    socket.onclose = null;
    socket.close();
    socket = null;
  }
  if (connection.get() !== "signed_out") connection.set("lost");
  after(Math.min(250 * 2 ** failures++, LONGEST_RETRY_MS), open);
  // A browser hides why a socket failed. A plain request tells.
  const status = await api.status().then(
    () => 200,
    (error) => asFailure(error).status,
  );
  if (connection.get() !== "live") connection.set(status === 401 ? "signed_out" : "lost");
}

/** Opens the live socket, and keeps opening it for as long as the page lives. */
export function connect() {
  open();
  addEventListener("online", open);
  isVisible.subscribe(() => isVisible.get() && open());
  isPresent.subscribe(reportLooking);
  route.subscribe(reportLooking);
  setInterval(reportLooking, LOOKING_REPEAT_MS);
  followClicks();
}

import { api } from "../api/client";
import { asFailure } from "../api/failure";
import type { LiveMessage } from "../api/types";
import { coalesce } from "../state/coalesce";
import { isVisible } from "../state/environment";
import { createStore } from "../state/store";
import { boardStatus, receive } from "./cards";

export const connection = createStore<"connecting" | "live" | "lost" | "signed_out">("connecting");

/** The server speaks every 15 seconds. A longer silence is a link that died without closing. */
const SILENCE_LIMIT_MS = 40_000;
const LONGEST_RETRY_MS = 5_000;
const FRAME_MS = 16;

let socket: WebSocket | null = null;
let failures = 0;
let timer: ReturnType<typeof setTimeout> | undefined;

const inbox: LiveMessage[] = [];
// A timer, not an animation frame: a hidden tab gets no frames, and its title must still count.
const deliver = coalesce(() => receive(inbox.splice(0)), FRAME_MS);

function after(ms: number, task: () => void) {
  clearTimeout(timer);
  timer = setTimeout(task, ms);
}

function open() {
  if (socket) return;
  socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/api/live`);
  socket.onmessage = (event) => hear(JSON.parse(event.data));
  socket.onclose = recover;
  after(SILENCE_LIMIT_MS, recover);
}

function hear(message: LiveMessage) {
  after(SILENCE_LIMIT_MS, recover);
  if (message.type === "snapshot") {
    // After an upgrade this page would load chunks of another build.
    const version = boardStatus.get()?.version;
    if (version && version !== message.status.version) location.reload();
    failures = 0;
    connection.set("live");
  }
  inbox.push(message);
  deliver();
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
}

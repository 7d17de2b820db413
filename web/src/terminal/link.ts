import type { ErrorBody, Schemas } from "../api/types";
import { ESC, framesOf } from "./keys";

export type LinkState = { is: "connecting" | "open" | "lost" | "ended" } | { is: "refused"; error: ErrorBody };

/** The end of the link that draws. */
export interface Display {
  size(): Schemas["TerminalSize"];
  /** `drawn` is called once the output is on the screen. */
  write(output: Uint8Array, drawn: () => void): void;
  reset(): void;
}

const FRAME_BYTES = 16 << 10;
/** Well under the 128 KiB at which the server waits. */
const ACK_BYTES = 16 << 10;
const LONGEST_RETRY_MS = 5_000;
/** tmux holds a lone Escape back for up to half a second, in case more follows. This spelling it takes at once. */
const WHOLE_ESCAPE = `${ESC}[27;1u`;

/** A terminal's socket, which opens again for as long as the terminal lives. */
export class Link {
  private socket: WebSocket | null = null;
  private failures = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly path: string,
    private readonly display: Display,
    private readonly tell: (state: LinkState) => void,
  ) {}

  open() {
    if (this.socket) return;
    clearTimeout(this.timer);
    const { columns, rows } = this.display.size();
    const socket = new WebSocket(
      `${location.origin.replace(/^http/, "ws")}${this.path}?columns=${columns}&rows=${rows}`,
    );
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    let isBlank = true;
    let drawn = 0;
    socket.onopen = () => this.resize();
    socket.onclose = () => this.retry({ is: "lost" });
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
      if (typeof data === "string") return this.end(JSON.parse(data));
      if (isBlank) {
        isBlank = false;
        this.failures = 0;
        this.display.reset();
        this.tell({ is: "open" });
      }
      this.display.write(new Uint8Array(data), () => {
        drawn += data.byteLength;
        if (drawn < ACK_BYTES || this.socket !== socket) return;
        this.say({ type: "ack", bytes: drawn });
        drawn = 0;
      });
    };
  }

  close() {
    clearTimeout(this.timer);
    const { socket } = this;
    if (!socket) return;
    this.socket = null;
    socket.onmessage = null;
    socket.onclose = null;
    // Closing one that is still connecting would log an error.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }

  /** Keys typed while the link is down are dropped: later, they might answer another question. */
  type(text: string) {
    for (const frame of framesOf(text === ESC ? WHOLE_ESCAPE : text, FRAME_BYTES)) this.send(frame);
  }

  resize() {
    this.say({ type: "resize", ...this.display.size() });
  }

  private say(message: Schemas["ViewerMessage"]) {
    this.send(JSON.stringify(message));
  }

  private send(frame: string | Uint8Array<ArrayBuffer>) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(frame);
  }

  /** A terminal that ended is not asked for again: attaching to a job that was just stopped would restart it. */
  private end(ending: Schemas["TerminalEnding"]) {
    if (ending.type === "failed") return this.retry({ is: "refused", error: ending.error });
    this.close();
    this.tell({ is: "ended" });
  }

  private retry(state: LinkState) {
    this.close();
    this.tell(state);
    this.timer = setTimeout(() => this.open(), Math.min(150 * 2 ** this.failures++, LONGEST_RETRY_MS));
  }
}

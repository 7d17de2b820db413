import type { Terminal } from "@xterm/xterm";
import { ESC } from "./keys";

/** tmux scrolls five lines for each step of the wheel. */
const LINES_PER_STEP = 5;

/** The scrollback is in tmux, which knows only the wheel, so a swipe is sent as one. */
export function scrollByTouch(terminal: Terminal, host: HTMLElement, signal: AbortSignal) {
  let lastY = 0;
  const start = ({ touches }: TouchEvent) => {
    lastY = touches[0]?.clientY ?? 0;
  };
  const move = (event: TouchEvent) => {
    const touch = event.touches[0];
    if (!touch || event.touches.length > 1) return;
    event.preventDefault();
    const box = host.getBoundingClientRect();
    const step = (LINES_PER_STEP * box.height) / terminal.rows;
    const steps = Math.trunc((touch.clientY - lastY) / step);
    if (!steps || terminal.modes.mouseTrackingMode === "none") return;
    lastY += steps * step;
    const cell = (share: number, cells: number) => Math.min(Math.max(Math.ceil(share * cells), 1), cells);
    const column = cell((touch.clientX - box.left) / box.width, terminal.cols);
    const row = cell((touch.clientY - box.top) / box.height, terminal.rows);
    for (let left = Math.abs(steps); left > 0; left--)
      terminal.input(`${ESC}[<${steps > 0 ? 64 : 65};${column};${row}M`);
  };
  // A touch's events go to the element that it began on, and rows are replaced as they scroll.
  host.addEventListener(
    "touchstart",
    (event) => {
      start(event);
      const target = event.target as HTMLElement;
      target.addEventListener("touchmove", move, { passive: false, signal });
    },
    { passive: true, signal },
  );
}

/** tmux would open a menu of its own, with Kill in it, under the browser's. */
export function keepContextMenu(host: HTMLElement, signal: AbortSignal) {
  host.addEventListener("mousedown", (event) => event.button === 2 && event.stopPropagation(), {
    capture: true,
    signal,
  });
}

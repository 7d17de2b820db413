import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import { isApple } from "../state/environment";
import { createStore } from "../state/store";
import { toast } from "../ui/toasts";
import { clipboardText, ESC, meaningOf, withControl } from "./keys";
import { Link, type LinkState } from "./link";
import { keepContextMenu, scrollByTouch } from "./pointer";
import { darkScheme, lookOf } from "./theme";

/** Cells are measured once, so the font must be there first. */
export const fontLoaded = document.fonts.load('13px "JetBrains Mono Tight", "Terminal Symbols"', " ⎿").catch(() => []);

function openLink(_: MouseEvent, address: string) {
  if (/^https?:\/\//i.test(address)) open(address, "_blank", "noreferrer");
}

function copy(text: string) {
  if (!text) return;
  navigator.clipboard.writeText(text).then(
    () => toast({ text: "Copied" }),
    () => toast({ text: "The browser refused to copy.", hint: "Allow this page to use the clipboard.", failed: true }),
  );
}

interface Options {
  path: string;
  label: string;
  onState(state: LinkState): void;
  /** The person wants the keyboard back. */
  onLeave(): void;
}

/** xterm.js in `host`, joined to a terminal's socket. */
export class Emulator {
  readonly terminal: Terminal;
  readonly link: Link;
  /** The key bar's Ctrl, which holds for one key. */
  readonly holdsControl = createStore(false);
  private readonly life = new AbortController();

  constructor(host: HTMLElement, { path, label, onState, onLeave }: Options) {
    const { signal } = this.life;
    const terminal = new Terminal({
      ...lookOf(host),
      allowProposedApi: true,
      // tmux keeps it.
      scrollback: 0,
      macOptionClickForcesSelection: true,
      linkHandler: {
        activate: openLink,
        // Such a link's text need not be its address.
        hover: (_, address) => host.setAttribute("title", address),
        leave: () => host.removeAttribute("title"),
      },
    });
    this.terminal = terminal;
    const fit = new FitAddon();
    for (const addon of [fit, new Unicode11Addon(), new WebLinksAddon(openLink)]) terminal.loadAddon(addon);
    terminal.unicode.activeVersion = "11";
    terminal.open(host);
    terminal.textarea?.setAttribute("aria-label", `${label} terminal. Shift+Escape leaves it.`);
    fit.fit();

    this.link = new Link(
      path,
      {
        size: () => ({ columns: terminal.cols, rows: terminal.rows }),
        write: (output, drawn) => terminal.write(output, drawn),
        // In band, so that it follows whatever the last socket left to draw.
        reset: () => terminal.write(`${ESC}c`),
      },
      onState,
    );
    terminal.onResize(() => this.link.resize());
    terminal.onData((text) => {
      this.link.type(this.holdsControl.get() ? withControl(text) : text);
      if (!text.startsWith(ESC)) this.holdsControl.set(false);
    });
    terminal.attachCustomKeyEventHandler((event) => this.readKey(event, onLeave));
    // tmux sends what the mouse selected this way. Without a person's gesture, it is some program's own idea.
    terminal.parser.registerOscHandler(52, (request) => {
      if (navigator.userActivation.isActive && host.contains(document.activeElement)) copy(clipboardText(request));
      return true;
    });
    scrollByTouch(terminal, host, signal);
    keepContextMenu(host, signal);

    const sizes = new ResizeObserver(() => fit.fit());
    sizes.observe(host);
    signal.addEventListener("abort", () => sizes.disconnect());
    darkScheme.addEventListener("change", () => Object.assign(terminal.options, lookOf(host)), { signal });
    this.link.open();
  }

  dispose() {
    this.life.abort();
    this.link.close();
    this.terminal.dispose();
  }

  /** Returns whether xterm.js should read the key too. */
  private readKey(event: KeyboardEvent, leave: () => void): boolean {
    // The board's shortcuts must not see it. Command belongs to no terminal program.
    if (!event.metaKey) event.stopPropagation();
    const meaning = meaningOf(event, { isApple, hasSelection: this.terminal.hasSelection() });
    if (meaning === "emulate" || event.isComposing) return true;
    if (meaning === "browser" || event.type !== "keydown") return false;
    event.preventDefault();
    if (meaning === "leave") leave();
    // Claude Code and zsh read Alt+Enter as a new line, and every tmux passes it on.
    if (meaning === "new_line") this.terminal.input(`${ESC}\r`);
    if (meaning === "copy") {
      copy(this.terminal.getSelection());
      this.terminal.clearSelection();
    }
    return false;
  }
}

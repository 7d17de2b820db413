import { LoaderCircle } from "lucide-react";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { Card } from "../api/types";
import { connection } from "../live/socket";
import { useStore } from "../state/store";
import { Hint } from "../ui/Hint";
import { choices, wantsFocus } from "./choice";
import { Emulator, fontLoaded } from "./emulator";
import { KeyBar } from "./KeyBar";
import type { LinkState } from "./link";

interface Props {
  card: Card;
  terminal: string;
  label: string;
  /** It ended, or could not be opened. */
  onGone(): void;
  onLeave(): void;
}

/** Typing elsewhere, and a phone, whose keyboard would cover the screen, keep the focus. */
function mayTakeFocus(): boolean {
  const isBusy = document.activeElement?.matches("input, textarea, [role=dialog] *");
  return wantsFocus.get() && !isBusy && !matchMedia("(pointer: coarse)").matches;
}

export function TerminalView({ card, terminal, label, onGone, onLeave }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [emulator, setEmulator] = useState<Emulator | null>(null);
  const [state, setState] = useState<LinkState>({ is: "connecting" });
  const path = `/api/cards/${card.id}/terminals/${terminal}/socket`;

  const create = useEffectEvent(
    (element: HTMLElement) => new Emulator(element, { path, label, onState: setState, onLeave }),
  );
  useLayoutEffect(() => {
    let made: Emulator | undefined;
    let element = host.current;
    void fontLoaded.then(() => {
      if (!element) return;
      made = create(element);
      setEmulator(made);
    });
    return () => {
      // Keys that were meant for the terminal must not become the board's shortcuts.
      if (element?.contains(document.activeElement)) element.closest<HTMLElement>(".terminal-stage")?.focus();
      element = null;
      made?.dispose();
    };
  }, []);

  const choice = useStore(choices, (all) => all[card.id]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: picking the terminal again gives it the keyboard again
  useEffect(() => {
    if (!emulator) return;
    if (mayTakeFocus()) emulator.terminal.focus();
    wantsFocus.set(false);
  }, [emulator, choice]);

  const isLive = useStore(connection, (now) => now === "live");
  // biome-ignore lint/correctness/useExhaustiveDependencies: a card in a new pane has a new terminal to show
  useEffect(() => {
    if (isLive) emulator?.link.open();
  }, [emulator, isLive, card.terminals.join() || card.job_id]);

  useEffect(() => {
    if (state.is === "ended" || state.is === "refused") onGone();
  }, [state, onGone]);

  return (
    <>
      <div className="terminal-screen" data-state={state.is}>
        <div className="terminal-host" ref={host} />
        <div role="status">
          {state.is !== "open" && (
            <div className="terminal-notice">
              <Notice card={card} state={state} reconnect={() => emulator?.link.open()} />
            </div>
          )}
        </div>
      </div>
      {emulator && <KeyBar emulator={emulator} />}
    </>
  );
}

function Notice({ card, state, reconnect }: { card: Card; state: LinkState; reconnect(): void }) {
  if (state.is === "ended") {
    return (
      <>
        This terminal has closed.
        <button type="button" className="button" onClick={reconnect}>
          Reconnect
        </button>
      </>
    );
  }
  const isLaunching = card.operation === "starting" || card.operation === "resuming";
  if (state.is === "refused" && !isLaunching) {
    return (
      <p>
        {state.error.message}
        <small>
          <Hint text={state.error.hint} />
        </small>
      </p>
    );
  }
  const waiting = isLaunching ? "Starting Claude Code…" : "Connecting…";
  return (
    <>
      <LoaderCircle className="spin" />
      {state.is === "lost" ? "Reconnecting…" : waiting}
    </>
  );
}

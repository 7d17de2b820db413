import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, ClipboardPaste, CornerDownLeft } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useStore } from "../state/store";
import type { Emulator } from "./emulator";
import { ESC } from "./keys";
import { tellFailure } from "./open-shell";

/** A name, a face, and what it types. */
const KEYS: [string, ReactNode, string][] = [
  ["Escape", "esc", ESC],
  ["Tab", "tab", "\t"],
  ["Shift+Tab", "⇧tab", `${ESC}[Z`],
  ["Left", <ArrowLeft key="left" />, `${ESC}[D`],
  ["Down", <ArrowDown key="down" />, `${ESC}[B`],
  ["Up", <ArrowUp key="up" />, `${ESC}[A`],
  ["Right", <ArrowRight key="right" />, `${ESC}[C`],
  ["Enter", <CornerDownLeft key="enter" />, "\r"],
];

/** How much of the page a phone's keyboard covers. */
function useKeyboardHeight(): number {
  const [height, setHeight] = useState(0);
  useEffect(() => {
    const view = visualViewport;
    if (!view) return;
    const measure = () => setHeight(Math.max(0, Math.round(innerHeight - view.height * view.scale)));
    view.addEventListener("resize", measure);
    return () => view.removeEventListener("resize", measure);
  }, []);
  return height;
}

/** The keys that a phone's keyboard lacks. */
export function KeyBar({ emulator }: { emulator: Emulator }) {
  const { terminal, holdsControl } = emulator;
  const holds = useStore(holdsControl);
  const marginBottom = useKeyboardHeight();
  const toggleControl = () => {
    holdsControl.set(!holds);
    terminal.focus();
  };
  const paste = () => navigator.clipboard.readText().then((text) => terminal.paste(text), tellFailure);
  return (
    // A press must not take the focus, or the keyboard would close.
    <div
      className="key-bar"
      role="toolbar"
      aria-label="Keys"
      data-raised={marginBottom > 0}
      style={{ marginBottom }}
      onMouseDown={(event) => event.preventDefault()}
    >
      <button type="button" aria-label="Control" aria-pressed={holds} onClick={toggleControl}>
        ctrl
      </button>
      {KEYS.map(([name, face, text]) => (
        <button type="button" key={name} aria-label={name} onClick={() => terminal.input(text)}>
          {face}
        </button>
      ))}
      <button type="button" aria-label="Paste" onClick={paste}>
        <ClipboardPaste />
      </button>
    </div>
  );
}

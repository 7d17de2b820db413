import { isApple } from "../state/environment";

const NAMES: Record<string, string> = {
  Mod: isApple ? "⌘" : "Ctrl",
  Shift: "⇧",
  Enter: "↵",
  Escape: "Esc",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
};

/** Draws a binding such as `p`, `g a` or `Mod+k`. */
export function Keys({ binding }: { binding: string }) {
  return (
    <span className="keys">
      {binding.split(/[ +]/).map((key) => (
        <kbd key={key}>{NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key)}</kbd>
      ))}
    </span>
  );
}

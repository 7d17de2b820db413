import type { ITerminalOptions } from "@xterm/xterm";

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

const COLOURS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

/** Reads the tokens in `terminal.css`, which xterm.js cannot use as variables. */
export function lookOf(element: Element): ITerminalOptions {
  const style = getComputedStyle(element);
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const colours = COLOURS.flatMap((name) => [
    [name, token(`ansi-${name}`)],
    [`bright${name.replace(/^./, (letter) => letter.toUpperCase())}`, token(`ansi-bright-${name}`)],
  ]);
  return {
    fontFamily: token("terminal-font"),
    fontSize: Number.parseFloat(token("terminal-text")),
    // Programs choose their colours for a dark screen, as Claude Code does by default.
    minimumContrastRatio: darkScheme.matches ? 1 : 4.5,
    theme: {
      ...Object.fromEntries(colours),
      background: token("panel"),
      foreground: token("ink"),
      cursor: token("ink"),
      cursorAccent: token("panel"),
      selectionBackground: token("terminal-selection"),
    },
  };
}

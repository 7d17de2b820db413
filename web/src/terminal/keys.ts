export const ESC = "\x1b";

type Press = Pick<KeyboardEvent, "key" | "shiftKey" | "ctrlKey" | "altKey" | "metaKey">;

/** `emulate` is the terminal's usual reading of a key. `browser` leaves it to the browser. */
export type Meaning = "emulate" | "browser" | "copy" | "leave" | "new_line";

export function meaningOf(
  press: Press,
  { isApple, hasSelection }: { isApple: boolean; hasSelection: boolean },
): Meaning {
  const { key, shiftKey, ctrlKey, altKey, metaKey } = press;
  if (shiftKey && !ctrlKey && !altKey && !metaKey) {
    if (key === "Escape") return "leave";
    if (key === "Enter") return "new_line";
  }
  if (ctrlKey && !altKey && !isApple) {
    if (key.toLowerCase() === "v") return "browser";
    if (key.toLowerCase() === "c" && (shiftKey || hasSelection)) return "copy";
  }
  return "emulate";
}

/** What Ctrl makes of a typed character, for a keyboard that has no such key. */
export function withControl(text: string): string {
  return /^[@-_a-z ]$/.test(text) ? String.fromCharCode(text.charCodeAt(0) & 0x1f) : text;
}

/** UTF-8, cut between characters: tmux drops half of one if the rest is late. */
export function* framesOf(text: string, maxBytes: number): Generator<Uint8Array<ArrayBuffer>> {
  for (let rest = text; rest; ) {
    const frame = new Uint8Array(Math.min(maxBytes, rest.length * 3));
    const { read, written } = new TextEncoder().encodeInto(rest, frame);
    yield frame.subarray(0, written);
    rest = rest.slice(read);
  }
}

/** The text in an OSC 52 request. A request to read the clipboard gives nothing. */
export function clipboardText(request: string): string {
  try {
    const bytes = Uint8Array.from(atob(request.slice(request.indexOf(";") + 1)), (byte) => byte.charCodeAt(0));
    return new TextDecoder().decode(bytes);
  } catch {
    return "";
  }
}

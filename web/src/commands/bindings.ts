type KeyPress = Pick<KeyboardEvent, "key" | "keyCode" | "isComposing" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** Safari ends the composition before it sends the Enter that confirmed it, and marks that key with 229. */
export function isComposing(event: KeyPress): boolean {
  return event.isComposing || event.keyCode === 229;
}

/** A key press as bindings spell it (`j`, `?`, `Enter`, `Shift+j`, `Mod+k`), or null if it belongs to someone else. */
export function bindingOf(event: KeyPress): string | null {
  if (isComposing(event) || event.altKey || !event.key) return null;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey) return `Mod+${key}`;
  // Which signs need Shift depends on the keyboard.
  return event.shiftKey && /^([a-z]|Arrow.*)$/.test(key) ? `Shift+${key}` : key;
}

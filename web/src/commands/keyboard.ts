import { closeOverlay, overlay } from "../app/overlay";
import { currentCard } from "../board/selection";
import { offersOf } from "../card/actions";
import { bindingOf } from "./bindings";
import { availableCommands } from "./commands";

const SEQUENCE_MS = 1_500;
const ALIASES: Record<string, string> = { "Shift+ArrowUp": "Shift+k", "Shift+ArrowDown": "Shift+j" };

/** The first key of a binding such as `g a`. */
let lead = { key: "", at: 0 };

function belongsToTarget(key: string, target: EventTarget | null): boolean {
  if (!(target instanceof Element) || key === "Mod+k") return false;
  if (target.closest("input, textarea, select, [contenteditable], [role=menu], [role=dialog]")) return true;
  if (key.includes("Arrow") && target.closest(".ask-scroller")) return true;
  if (key === "Enter") return target.closest("a, button") !== null;
  // In the detail, arrows scroll.
  return key.includes("Arrow") && target.closest(".detail") !== null;
}

/** The field of an ask that was last typed in, until the person leaves it. */
let typing: { field: Element; at: number } | undefined;

/** An ask can be answered elsewhere in mid-sentence. The rest of the sentence must not become shortcuts. */
function outlivesField(key: string, { target, timeStamp: at }: KeyboardEvent): boolean {
  const isCutOff = typing !== undefined && !typing.field.isConnected && at - typing.at < SEQUENCE_MS;
  const field = isCutOff ? typing?.field : target instanceof Element && target.closest(".ask textarea");
  typing = field && !/Enter|Escape/.test(key) ? { field, at } : undefined;
  return isCutOff;
}

function onKeyDown(event: KeyboardEvent) {
  const key = bindingOf(event);
  if (!key || outlivesField(key, event)) return;
  if (key === "Mod+k" && overlay.get()?.kind === "palette") {
    event.preventDefault();
    return closeOverlay();
  }
  if (event.defaultPrevented || overlay.get() || belongsToTarget(key, event.target)) return;

  const commands = availableCommands();
  const binding = lead.key && event.timeStamp - lead.at < SEQUENCE_MS ? `${lead.key} ${key}` : key;
  const leads = commands.some(({ keys }) => keys.some((other) => other.startsWith(`${binding} `)));
  lead = { key: leads ? key : "", at: event.timeStamp };

  const command = commands.find(({ keys }) => keys.includes(binding));
  const card = currentCard();
  const control = card && offersOf(card).find((other) => other.key === (ALIASES[binding] ?? binding));
  if (!command && !control) return;
  event.preventDefault();
  // A held key must not archive a whole column.
  if (event.repeat && !command?.repeats) return;
  if (command) command.run();
  else if (card) control?.run(card);
}

export function listenForKeys() {
  addEventListener("keydown", onKeyDown);
  addEventListener("pointerdown", () => {
    typing = undefined;
  });
}

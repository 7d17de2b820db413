import "./terminal.css";
import { Plus, X } from "lucide-react";
import { type KeyboardEvent, useCallback, useEffect, useRef } from "react";
import type { Card } from "../api/types";
import { useResource } from "../api/use-resource";
import { overlay } from "../app/overlay";
import { isVisible } from "../state/environment";
import { useStore } from "../state/store";
import { IconButton } from "../ui/IconButton";
import { Keys } from "../ui/Keys";
import { CLAUDE, choices, forgetChoice, showTerminal } from "./choice";
import { NoTerminal } from "./NoTerminal";
import { openShell, tellFailure } from "./open-shell";
import { requests } from "./requests";
import { TerminalView } from "./TerminalView";

/** Shells come and go, and start programs, with no change to the card. */
const RELIST_MS = 3_000;

const labelOf = (terminal: string) => (terminal === CLAUDE ? "Claude" : terminal.replace("shell-", "Shell "));

function useShells(card: string) {
  const { data = [], refresh } = useResource(
    useCallback(() => requests.list(card), [card]),
    0,
  );
  useEffect(() => {
    const timer = setInterval(() => isVisible.get() && refresh(), RELIST_MS);
    const unsubscribe = choices.subscribe(refresh);
    return () => {
      clearInterval(timer);
      unsubscribe();
    };
  }, [refresh]);
  return { shells: data.filter(({ id }) => id !== CLAUDE), refresh };
}

/** Asks first if that would end a program. */
async function closeShell(card: string, id: string) {
  const close = () =>
    requests.closeShell(card, id).then(() => {
      const chosen = choices.get()[card]?.terminal;
      if (chosen && chosen !== id) showTerminal(card, chosen);
      else forgetChoice(card);
    }, tellFailure);
  const running = (await requests.list(card)).find((shell) => shell.id === id)?.running;
  if (!running) return close();
  overlay.set({
    kind: "confirm",
    title: `Close ${labelOf(id)}?`,
    text: `${running} is running in it, and will be ended.`,
    verb: "Close the shell",
    run: close,
  });
}

/** The stage has the focus only when a terminal closed under someone who may still be typing. */
function swallowTyping(event: KeyboardEvent) {
  const isTyping = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
  if (isTyping && event.target === event.currentTarget) event.stopPropagation();
}

export function TerminalTab({ card }: { card: Card }) {
  const { shells, refresh } = useShells(card.id);
  const shown = useStore(choices, (all) => all[card.id]?.terminal ?? CLAUDE);
  const strip = useRef<HTMLElement>(null);
  // A new shell shows before the list has it.
  const ids = [...new Set([CLAUDE, ...shells.map(({ id }) => id), shown])];
  const hasScreen = shown !== CLAUDE || card.actions.includes("attach");

  const onGone = useCallback(() => {
    if (shown === CLAUDE) return;
    const forgetIfGone = (left: { id: string }[]) => left.some(({ id }) => id === shown) || forgetChoice(card.id);
    requests.list(card.id).then(forgetIfGone, refresh);
  }, [card.id, shown, refresh]);
  const onLeave = () => strip.current?.querySelector<HTMLElement>("[aria-current=true]")?.focus();

  return (
    <div className="terminals">
      <nav className="terminal-strip" aria-label="Terminals" ref={strip}>
        {ids.map((id) => (
          <span className="terminal-choice" key={id}>
            <button type="button" aria-current={id === shown} onClick={() => showTerminal(card.id, id)}>
              {labelOf(id)}
              <small className="truncate">{shells.find((shell) => shell.id === id)?.running}</small>
            </button>
            {id !== CLAUDE && (
              <IconButton
                icon={X}
                label={`Close ${labelOf(id)}`}
                onClick={() => closeShell(card.id, id).catch(tellFailure)}
              />
            )}
          </span>
        ))}
        {card.actions.includes("open_shell") && (
          <IconButton icon={Plus} label="New shell" onClick={() => openShell(card)} />
        )}
        <span className="terminal-hint" data-when="inside" aria-hidden>
          <Keys binding="Shift+Escape" /> leaves
        </span>
        {card.actions.includes("attach") && (
          <span className="terminal-hint" data-when="outside" aria-hidden>
            <Keys binding="t" /> to type
          </span>
        )}
      </nav>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only stops keys */}
      <div className="terminal-stage" tabIndex={-1} onKeyDown={swallowTyping}>
        {hasScreen ? (
          <TerminalView
            key={`${card.id}/${shown}`}
            {...{ card, onGone, onLeave }}
            terminal={shown}
            label={labelOf(shown)}
          />
        ) : (
          <NoTerminal card={card} />
        )}
      </div>
    </div>
  );
}

import * as Menu from "@radix-ui/react-dropdown-menu";
import { Check, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface ChoiceProps {
  icon: LucideIcon;
  name: string;
  shown?: string | null;
  dangerous?: boolean;
  value: string;
  choose(value: string): void;
  /** A field that a choice may bring up. */
  focusAfter?: { current: HTMLElement | null };
  children: ReactNode;
}

export function Choice({ icon: Icon, name, shown, dangerous, value, choose, focusAfter, children }: ChoiceProps) {
  function focusField(event: Event) {
    if (!focusAfter?.current) return;
    event.preventDefault();
    focusAfter.current.focus();
  }
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger
        className="button option"
        aria-label={shown ? `${name}: ${shown}` : name}
        data-chosen={Boolean(shown)}
        data-tone={dangerous ? "wrong" : undefined}
      >
        <Icon />
        <span className="truncate">{shown ?? name}</span>
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu" align="start" sideOffset={4} collisionPadding={8} onCloseAutoFocus={focusField}>
          <Menu.RadioGroup value={value} onValueChange={choose}>
            {children}
          </Menu.RadioGroup>
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

export function Option({
  value,
  label,
  note,
  dangerous,
  off,
}: {
  value: string;
  label: string;
  note?: string;
  dangerous?: boolean;
  off?: boolean;
}) {
  return (
    <Menu.RadioItem className="menu-item tall" value={value} disabled={off}>
      <span data-tone={dangerous ? "wrong" : undefined}>
        {label}
        {note && <small>{note}</small>}
      </span>
      <Menu.ItemIndicator className="menu-end">
        <Check />
      </Menu.ItemIndicator>
    </Menu.RadioItem>
  );
}

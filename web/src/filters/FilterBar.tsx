import "./filters.css";
import * as Menu from "@radix-ui/react-dropdown-menu";
import { Check, ChevronDown, Folder, ListFilter, type LucideIcon, Server, X } from "lucide-react";
import type { KeyboardEvent } from "react";
import { selectFirst } from "../board/selection";
import { isComposing } from "../commands/bindings";
import { baseName } from "../format/paths";
import { boardStatus, cards } from "../live/cards";
import { navigate, route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { TeamFilters } from "../team/Filters";
import { isHub } from "../team/hub";
import { IconButton } from "../ui/IconButton";
import { Keys } from "../ui/Keys";
import { isFiltered, NO_FILTERS } from "./match";
import { machineOptions, type Option, projectOptions } from "./options";

export const FILTER_FIELD_ID = "filter-text";

export function FilterBar({ onUse }: { onUse(): void }) {
  const current = useStore(route);
  const manyMachines = useStore(boardStatus, (status) => (status?.sources.length ?? 0) > 1);
  const projectName = useStore(cards, () =>
    current.project ? projectOptions().find(({ value }) => value === current.project)?.label : undefined,
  );
  const label = current.page === "archive" ? "Search the archive" : "Filter cards";

  function leaveField(event: KeyboardEvent<HTMLInputElement>) {
    if (isComposing(event.nativeEvent) || !["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    event.currentTarget.blur();
    if (event.key === "Escape") navigate({ q: "" }, "replace");
    else selectFirst();
  }

  return (
    <search className="filters">
      <label className="filter-field">
        <ListFilter />
        <input
          id={FILTER_FIELD_ID}
          aria-label={label}
          placeholder={label}
          autoComplete="off"
          spellCheck={false}
          enterKeyHint="search"
          value={current.q}
          onChange={(event) => navigate({ q: event.target.value }, "replace")}
          onKeyDown={leaveField}
          onFocus={onUse}
        />
        {!current.q && <Keys binding="/" />}
      </label>
      <Choice
        name="project"
        icon={Folder}
        label={isHub ? "Repository" : "Project"}
        none={isHub ? "All repositories" : undefined}
        chosen={projectName ?? baseName(current.project)}
        options={projectOptions}
      />
      {(manyMachines || current.machine) && (
        <Choice name="machine" icon={Server} label="Machine" chosen={current.machine} options={machineOptions} />
      )}
      {isHub && <TeamFilters />}
      {isFiltered(current) && <IconButton icon={X} label="Clear filters" onClick={() => navigate(NO_FILTERS)} />}
    </search>
  );
}

interface ChoiceProps {
  name: "project" | "machine" | "person" | "lanes";
  icon: LucideIcon;
  label: string;
  /** The words for choosing nothing. */
  none?: string;
  chosen: string;
  options(): Option[];
}

export function Choice({ name, icon: Icon, label, none = `All ${name}s`, chosen, options }: ChoiceProps) {
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger
        className="filter-choice"
        data-chosen={chosen !== ""}
        aria-label={chosen ? `${label}: ${chosen}` : label}
      >
        <Icon />
        <span className="truncate">{chosen || label}</span>
        <ChevronDown className="roomy-only" />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu" align="start" sideOffset={6} collisionPadding={8}>
          <Options name={name} none={none} options={options} />
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

function Options({ name, none, options }: Pick<ChoiceProps, "name" | "options"> & { none: string }) {
  const all: Option[] = [{ value: "", label: none }, ...options()];
  return (
    <Menu.RadioGroup value={route.get()[name]} onValueChange={(value) => navigate({ [name]: value })}>
      {all.map(({ value, label, note }) => (
        <Menu.RadioItem key={value} value={value} className="menu-item">
          <span className="truncate">
            {label} {note && <span className="quiet">{note}</span>}
          </span>
          <Menu.ItemIndicator className="menu-end">
            <Check />
          </Menu.ItemIndicator>
        </Menu.RadioItem>
      ))}
    </Menu.RadioGroup>
  );
}

import "../filters/filters.css";
import * as Menu from "@radix-ui/react-dropdown-menu";
import { Check, ChevronDown, Download, type LucideIcon, Search, SquareKanban, Tag, User, X } from "lucide-react";
import { FILTER_FIELD_ID } from "../filters/FilterBar";
import { cards } from "../live/cards";
import { navigate, route } from "../navigation/navigate";
import { type AuditFilters, NO_AUDIT_FILTERS } from "../navigation/route";
import { IconButton } from "../ui/IconButton";
import { KINDS } from "./kinds";
import { exportAddress } from "./query";
import { useActors } from "./use-actors";
import type { AuditEntry } from "./use-trail";

/** Labels by value. */
type Options = Map<string, string>;

export function filterBy(change: Partial<AuditFilters>, how?: "replace") {
  navigate({ audit: { ...route.get().audit, ...change } }, how);
}

export function Toolbar({ filters, events }: { filters: AuditFilters; events: AuditEntry[] }) {
  const kinds: Options = new Map(Object.entries(KINDS).map(([kind, { label }]) => [kind, label]));
  const { actors, lookFurther } = useActors(events);
  const names: Options = new Map(actors.map((actor) => [actor, actor]));
  const titles: Options = new Map();
  for (const { card_id: id, card_title: title } of events) if (id && !titles.has(id)) titles.set(id, title || id);
  for (const card of cards.get().values()) titles.set(card.id, card.title);
  return (
    <div className="audit-toolbar">
      <search className="audit-filters">
        <label className="filter-field">
          <Search />
          <input
            id={FILTER_FIELD_ID}
            aria-label="Search the trail"
            placeholder="Search the trail"
            autoComplete="off"
            autoCapitalize="none"
            spellCheck={false}
            enterKeyHint="search"
            value={filters.text}
            onChange={(event) => filterBy({ text: event.target.value }, "replace")}
            onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
          />
        </label>
        <div className="audit-choices">
          <Choice name="kind" label="Kind" icon={Tag} chosen={filters.kind} options={kinds} />
          <Choice name="actor" label="Actor" icon={User} chosen={filters.actor} options={names} onOpen={lookFurther} />
          <Choice name="card" label="Card" icon={SquareKanban} chosen={filters.card} options={titles} />
          <Day name="since" label="From" value={filters.since} />
          <Day name="until" label="To" value={filters.until} />
        </div>
        {Object.values(filters).some(Boolean) && (
          <IconButton icon={X} label="Clear filters" onClick={() => filterBy(NO_AUDIT_FILTERS)} />
        )}
      </search>
      <div className="audit-exports">
        {(["csv", "json"] as const).map((format) => (
          <a
            key={format}
            className="button"
            href={exportAddress(filters, format)}
            download
            aria-label={`Export ${format.toUpperCase()}`}
            title={`Export all that fits the filters, ${format === "csv" ? "for a spreadsheet" : "exactly"}`}
          >
            <Download className="wide-only" />
            {format.toUpperCase()}
          </a>
        ))}
      </div>
    </div>
  );
}

interface ChoiceProps {
  name: "kind" | "actor" | "card";
  label: string;
  icon: LucideIcon;
  chosen: string;
  options: Options;
  onOpen?(): void;
}

function Choice({ name, label, icon: Icon, chosen, options, onOpen }: ChoiceProps) {
  const shown = options.get(chosen) ?? chosen;
  return (
    <Menu.Root modal={false} onOpenChange={(isOpen) => isOpen && onOpen?.()}>
      <Menu.Trigger
        className="filter-choice"
        data-chosen={chosen !== ""}
        aria-label={chosen ? `${label}: ${shown}` : label}
      >
        <Icon />
        <span className="truncate">{shown || label}</span>
        <ChevronDown className="roomy-only" />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu" align="start" sideOffset={6} collisionPadding={8}>
          <Menu.RadioGroup value={chosen} onValueChange={(value) => filterBy({ [name]: value })}>
            {[["", `All ${name}s`] as const, ...options].map(([value, text]) => (
              <Menu.RadioItem key={value} value={value} className="menu-item">
                <span className="truncate">{text}</span>
                <Menu.ItemIndicator className="menu-end">
                  <Check />
                </Menu.ItemIndicator>
              </Menu.RadioItem>
            ))}
          </Menu.RadioGroup>
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

function Day({ name, label, value }: { name: "since" | "until"; label: string; value: string }) {
  return (
    <label className="filter-choice" data-chosen={value !== ""}>
      {label}
      <input
        type="date"
        max="9998-12-31"
        value={value}
        onChange={(event) => filterBy({ [name]: event.target.value }, "replace")}
      />
    </label>
  );
}

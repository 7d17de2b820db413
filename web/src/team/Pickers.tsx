import { Server, User, UserX } from "lucide-react";
import { useState } from "react";
import type { Card } from "../api/types";
import { useResource } from "../api/use-resource";
import { closeOverlay } from "../app/overlay";
import { named } from "../card/edit";
import { Picker } from "../commands/Picker";
import type { Item } from "../commands/palette-items";
import { wordMatcher } from "../filters/match";
import { remember } from "../live/cards";
import { toast } from "../ui/toasts";
import { tellFailure } from "./parts";
import { loadTeam, requests, type Team } from "./requests";

function TeamPicker({ title, nothing, itemsOf }: { title: string; nothing: string; itemsOf(team: Team): Item[] }) {
  const { data: team, failure } = useResource(loadTeam, 0);
  const [typed, setTyped] = useState("");
  const all = team ? itemsOf(team) : [];
  const items = all.filter(({ label }) => wordMatcher(typed)(label));
  return (
    <Picker
      title={title}
      placeholder={`${title}…`}
      groups={[{ id: "team", items }]}
      note={failure?.message ?? (team && items.length === 0 && (all.length > 0 ? "Nothing matches." : nothing))}
      pending={!team}
      typed={typed}
      onType={setTyped}
      onClose={closeOverlay}
    />
  );
}

export function AssignPicker({ card }: { card: Card }) {
  const assign = (person: string | null) => () => void requests.assign(card.id, person).then(remember, tellFailure);
  const itemsOf = ({ me, people }: Team) => [
    ...[me, ...people.filter(({ name }) => name !== me.name)].map(({ name, role }) => ({
      id: name,
      icon: <User />,
      label: name,
      note: name === me.name ? "you" : role,
      run: assign(name),
    })),
    ...(card.team?.assignee ? [{ id: " nobody", icon: <UserX />, label: "Nobody", run: assign(null) }] : []),
  ];
  return <TeamPicker title="Assign to" nothing="" itemsOf={itemsOf} />;
}

/** Your own machines lead, and then the least busy. */
export function StartPicker({ card }: { card: Card }) {
  const repository = card.team?.repository ?? "";
  function start(id: string, name: string) {
    toast({ text: `Starting ${named(card)} on ${name}`, topic: card.id });
    requests.start(card.id, id).then(remember, tellFailure);
  }
  const itemsOf = ({ me, machines }: Team) =>
    machines
      .filter(
        (machine) => machine.may_be_controlled && !machine.offline_since && machine.repositories.includes(repository),
      )
      .sort((a, b) => Number(b.owner === me.name) - Number(a.owner === me.name) || a.working - b.working)
      .map(({ id, name, owner, working }) => ({
        id,
        icon: <Server />,
        label: name,
        note: `${owner} · ${working} working`,
        run: () => start(id, name),
      }));
  const nothing = `The task stays in Backlog: no machine that you may control is online with a checkout of ${repository}.`;
  return <TeamPicker title="Start on" nothing={nothing} itemsOf={itemsOf} />;
}

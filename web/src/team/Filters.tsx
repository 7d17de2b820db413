import { Rows3, User } from "lucide-react";
import { Choice } from "../filters/FilterBar";
import { NEEDS_ME } from "../filters/match";
import { route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { LANES } from "./lanes";
import { team } from "./requests";

const people = () => [
  { value: NEEDS_ME, label: "Needs me" },
  ...(team.get()?.people ?? []).map(({ name }) => ({ value: name, label: name })),
];
const lanes = () => Object.entries(LANES).map(([value, { label }]) => ({ value, label: `By ${label.toLowerCase()}` }));

export function TeamFilters() {
  const current = useStore(route);
  const person = current.person === NEEDS_ME ? "Needs me" : current.person;
  return (
    <>
      <Choice name="person" icon={User} label="Person" none="Everyone" chosen={person} options={people} />
      {current.page === "board" && (
        <Choice
          name="lanes"
          icon={Rows3}
          label="Lanes"
          none="No lanes"
          chosen={current.lanes && `By ${current.lanes}`}
          options={lanes}
        />
      )}
    </>
  );
}

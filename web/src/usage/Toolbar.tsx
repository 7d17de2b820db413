import { Folder } from "lucide-react";
import { Choice } from "../filters/FilterBar";
import { projectOptions } from "../filters/options";
import { baseName } from "../format/paths";
import { Link } from "../navigation/Link";
import { navigate, route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { type Days, DEFAULT_RANGE, daysOf, RANGES } from "./periods";

export function Toolbar({ today }: { today: string }) {
  const { usage, project } = useStore(route);
  // As they were typed, so that a year which is not whole yet stays in its field.
  const [first = "", last = ""] = usage.range.split("..");
  const days = usage.range.includes("..") ? { first, last } : daysOf(usage.range, today);
  const projectName = projectOptions().find((option) => option.value === project)?.label ?? baseName(project);

  function dayField(end: keyof Days, label: string) {
    function choose(day: string) {
      const chosen = { ...days, [end]: day };
      navigate({ usage: { ...usage, range: `${chosen.first}..${chosen.last}` } }, "replace");
    }
    return (
      <label className="filter-choice">
        {label}
        <input type="date" max="8999-12-31" value={days[end]} onChange={(event) => choose(event.target.value)} />
      </label>
    );
  }

  return (
    <div className="usage-toolbar">
      <nav aria-label="Range">
        {Object.entries(RANGES).map(([range, label]) => (
          <Link
            key={range}
            className="tab"
            to={{ usage: { ...usage, range: range === DEFAULT_RANGE ? "" : range } }}
            aria-current={range === (usage.range || DEFAULT_RANGE)}
          >
            {label}
          </Link>
        ))}
      </nav>
      {dayField("first", "From")}
      {dayField("last", "To")}
      <Choice name="project" icon={Folder} label="Project" chosen={projectName} options={projectOptions} />
      <nav aria-label="Measure">
        <Link className="tab" to={{ usage: { ...usage, measure: "" } }} aria-current={usage.measure !== "tokens"}>
          Cost
        </Link>
        <Link className="tab" to={{ usage: { ...usage, measure: "tokens" } }} aria-current={usage.measure === "tokens"}>
          Tokens
        </Link>
      </nav>
    </div>
  );
}

import { type ReactNode, useState } from "react";
import type { Schemas } from "../api/types";
import { wordMatcher } from "../filters/match";
import { duration } from "../format/time";
import { ExternalLink } from "../navigation/ExternalLink";
import { clock } from "../state/environment";
import { useStore } from "../state/store";
import { SearchField } from "../ui/SearchField";
import { Part, Rows } from "./Part";
import { CHECKS } from "./standing";

type Check = Schemas["Check"];

const FEWEST_SHOWN = 6;
const MOST_SHOWN = 20;

/** The server puts failed ones first, and then those that run. */
export function Checks({ checks, action }: { checks: Check[]; action: ReactNode }) {
  const [typed, setTyped] = useState("");
  const hasFilter = checks.length > MOST_SHOWN;
  const matches = wordMatcher(hasFilter ? typed : "");
  const found = checks.filter(({ group, name, state }) => matches(`${group ?? ""} ${name} ${state}`));
  const count = (state: string) => checks.filter((check) => check.state === state).length;
  const summary = Object.keys(CHECKS).flatMap((state) => (count(state) > 0 ? `${count(state)} ${state}` : []));
  const first = typed ? MOST_SHOWN : Math.min(MOST_SHOWN, Math.max(FEWEST_SHOWN, count("failed") + count("running")));
  return (
    <Part title="Checks" summary={summary.join(", ") || "None on this commit"} action={action}>
      {hasFilter && (
        <SearchField className="task-field" label="Filter checks" value={typed} onType={setTyped}>
          {typed && <span className="count">{found.length} found</span>}
        </SearchField>
      )}
      <Rows items={found} first={first} step={100} className="pr-box pr-checks">
        {(check) => <Row check={check} />}
      </Rows>
    </Part>
  );
}

function Row({ check }: { check: Check }) {
  const { name, group, summary, url, state, is_required: isRequired } = check;
  const { icon: Icon, tone, label } = CHECKS[state];
  const note = [group, summary].filter(Boolean).join(" · ");
  return (
    <ExternalLink className="pr-check" href={url} title={[name, note].filter(Boolean).join("\n")}>
      <Icon data-tone={tone} role="img" aria-label={label} />
      <bdi className="pr-check-name truncate">{name}</bdi>
      <bdi className="pr-check-note truncate">{note}</bdi>
      {isRequired && <span className="chip">Required</span>}
      <Took check={check} />
    </ExternalLink>
  );
}

function Took({ check: { state, started_at: start, ended_at: end } }: { check: Check }) {
  const text = useStore(clock, (now) => {
    const until = state === "running" ? now : Date.parse(end ?? "");
    return start && state !== "skipped" ? duration(until - Date.parse(start)) : "";
  });
  return <span className="count">{text}</span>;
}

import type { Schemas } from "../api/types";
import { counted } from "../format/numbers";
import { day } from "../format/time";
import { Link } from "../navigation/Link";
import { type Bar, BarChart } from "./BarChart";
import { byPeriod, type Days } from "./periods";
import { FoldedTable, Table } from "./Table";
import { length } from "./words";

const NONE = "–";

function barOf([period, rows]: [string, Schemas["WaitDay"][]]): Bar {
  const blocked = rows.reduce((sum, row) => sum + row.blocked_seconds, 0);
  const yourTurn = rows.reduce((sum, row) => sum + row.your_turn_seconds, 0);
  const parts: Bar["parts"] = [
    { kind: "blocked", value: blocked },
    { kind: "plain", value: yourTurn },
  ];
  return { period, parts, text: `blocked ${length(blocked)} · your turn ${length(yourTurn)}` };
}

function rowOf(kind: string, name: string, waits: Schemas["WaitSummary"]) {
  const known = (seconds: number | null) => (seconds === null ? NONE : length(seconds));
  const open = waits.open > 0 ? `${length(waits.open_seconds)} (${waits.open})` : NONE;
  const total = waits.count > 0 ? length(waits.total_seconds) : NONE;
  return {
    key: kind,
    name: (
      <span className="chart-key" data-kind={kind}>
        {name}
      </span>
    ),
    cells: [waits.count, total, known(waits.median_seconds), known(waits.longest_seconds), open],
  };
}

const unitFor = (seconds: number) => (seconds > 3600 ? 3600 : seconds > 60 ? 60 : 1);
const onAxis = (seconds: number) => (seconds < 1 ? "" : length(seconds).replace(/ 0\w$/, ""));

export function Waits({ waits, days, today }: { waits: Schemas["Waits"]; days: Days; today: string }) {
  const unmeasured = waits.blocked.unmeasured + waits.your_turn.unmeasured;
  return (
    <section className="usage-part">
      <h2>Waiting for you</h2>
      <Table
        label="Waits"
        headings={["Kind", "Waits", "Total", "Median", "Longest", "Still open"]}
        rows={[rowOf("blocked", "Blocked", waits.blocked), rowOf("plain", "Your turn", waits.your_turn)]}
      />
      {waits.by_day.length > 0 && (
        <>
          <BarChart
            label="Time spent waiting for you"
            bars={byPeriod(waits.by_day, (row) => row.day, days, today).map(barOf)}
            unit={unitFor}
            format={onAxis}
          />
          <FoldedTable
            label="Waits by day"
            headings={["Day", "Blocked", "Your turn"]}
            rows={waits.by_day
              .map((row) => ({
                key: row.day,
                name: row.day,
                cells: [length(row.blocked_seconds), length(row.your_turn_seconds)],
              }))
              .reverse()}
          />
        </>
      )}
      <p className="usage-note">
        Blocked is time at a permission, question, plan or gate. Your turn runs from a reply to your next prompt. Both
        are measured while andon runs.
        {unmeasured > 0 && ` Left out: ${counted(unmeasured, "wait")} that ended while it did not.`}
      </p>
    </section>
  );
}

export function Merges({ merges }: { merges: Schemas["MergeTimes"] }) {
  const rows = merges.cards.map((merge) => ({
    key: merge.card_id,
    name: (
      <Link to={{ card: merge.card_id, tab: "pull-request", agent: "" }} title={merge.pull_request} dir="auto">
        {merge.title}
      </Link>
    ),
    cells: [day(merge.merged_at), length(merge.seconds)],
    size: merge.seconds,
  }));
  return (
    <section className="usage-part">
      <h2>
        From start to merge
        {merges.count > rows.length && (
          <span className="quiet">
            the latest {rows.length} of {merges.count}
          </span>
        )}
      </h2>
      {rows.length > 0 ? (
        <Table label="Merges" headings={["Card", "Merged", "Took"]} rows={rows} />
      ) : (
        <p className="usage-note">No card is known to have had its first pull request merged in this range.</p>
      )}
    </section>
  );
}

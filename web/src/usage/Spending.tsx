import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { compactNumber, counted } from "../format/numbers";
import { Link } from "../navigation/Link";
import { type Bar, BarChart } from "./BarChart";
import { byPeriod, type Days } from "./periods";
import { FoldedTable, type Row, Table } from "./Table";
import { costText, dollars, totalTokens, unpricedText } from "./words";

type UsageRow = Schemas["UsageRow"];

interface Props {
  report: Schemas["UsageReport"];
  days: Days;
  today: string;
  inTokens: boolean;
}

const KINDS = ["Input", "Output", "Cache write", "Cache read"];

function amount(count: number): ReactNode {
  return <span title={count.toLocaleString("en")}>{compactNumber(count)}</span>;
}

function cost(row: UsageRow): ReactNode {
  return <span title={unpricedText(row.cost)}>{costText(row.cost)}</span>;
}

function inFull(row: UsageRow): ReactNode[] {
  const { input, output, cache_write: written, cache_read: read } = row.tokens;
  return [...[input, output, written, read].map(amount), cost(row)];
}

function barOf(period: string, rows: UsageRow[], inTokens: boolean): Bar {
  const tokens = rows.reduce((sum, row) => sum + totalTokens(row.tokens), 0);
  const usd = rows.reduce((sum, row) => sum + (row.cost.usd ?? 0), 0);
  const unpriced = rows.flatMap((row) => row.cost.unpriced_models);
  const isUnpriced = rows.length > 0 && rows.every((row) => row.cost.usd === null);
  const price = costText({ usd: isUnpriced ? null : usd, unpriced_models: unpriced });
  return {
    period,
    parts: [{ kind: "plain", value: inTokens ? tokens : usd }],
    text: `${price} · ${compactNumber(tokens)} tokens`,
    isPartial: !inTokens && unpriced.length > 0,
  };
}

export function Spending({ report, days, today, inTokens }: Props) {
  const periods = byPeriod(report.by_day, (row) => row.key, days, today);
  const title = `${inTokens ? "Tokens" : "Estimated cost"} over time`;
  const sizeOf = (row: UsageRow) => (inTokens ? totalTokens(row.tokens) : (row.cost.usd ?? 0));
  const inBrief = (row: UsageRow) => [amount(totalTokens(row.tokens)), cost(row)];
  const ranked = (rows: UsageRow[], name: (row: UsageRow) => ReactNode, cells = inBrief): Row[] =>
    rows
      .map((row) => ({ key: row.key, name: name(row), cells: cells(row), size: sizeOf(row) }))
      .sort((a, b) => b.size - a.size);
  const project = ({ key, label }: UsageRow) =>
    key ? (
      <Link to={{ project: key }} title={key}>
        {label}
      </Link>
    ) : (
      label
    );
  const card = ({ key, label }: UsageRow) => (
    <Link to={{ card: key, agent: "" }} dir="auto">
      {label}
    </Link>
  );
  return (
    <>
      <section className="usage-part">
        <h2>{title}</h2>
        <BarChart
          label={title}
          bars={periods.map(([period, rows]) => barOf(period, rows, inTokens))}
          format={(value) =>
            inTokens ? compactNumber(value) : value < 2 ? dollars(value) : `$${compactNumber(value)}`
          }
        />
        <FoldedTable
          label="Usage by day"
          headings={["Day", ...KINDS, "Cost"]}
          rows={report.by_day.map((row) => ({ key: row.key, name: row.label, cells: inFull(row) })).reverse()}
        />
      </section>
      {report.by_person && (
        <section className="usage-part" data-detailed>
          <h2>People</h2>
          <Table
            label="People"
            headings={["Person", ...KINDS, "Cost"]}
            rows={ranked(report.by_person, (row) => row.label, inFull)}
          />
        </section>
      )}
      <section className="usage-part" data-half>
        <h2>Projects</h2>
        <Table label="Projects" headings={["Project", "Tokens", "Cost"]} rows={ranked(report.by_project, project)} />
      </section>
      <section className="usage-part" data-half>
        <h2>Models</h2>
        <Table
          label="Models"
          headings={["Model", "Tokens", "Cost"]}
          rows={ranked(report.by_model, (row) => row.label)}
        />
      </section>
      <section className="usage-part" data-detailed>
        <h2>
          Cards
          {report.cards > report.by_card.length && (
            <span className="quiet">
              the {report.by_card.length} that cost most, of {counted(report.cards, "card")}
            </span>
          )}
        </h2>
        <Table label="Cards" headings={["Card", ...KINDS, "Cost"]} rows={ranked(report.by_card, card, inFull)} />
      </section>
    </>
  );
}

import "./usage.css";
import { ChartColumn, Info } from "lucide-react";
import { useCallback } from "react";
import { client, unwrap } from "../api/client";
import type { Card, Schemas } from "../api/types";
import { useResource } from "../api/use-resource";
import { compactNumber, counted } from "../format/numbers";
import { archiveVersion, cards } from "../live/cards";
import { route } from "../navigation/navigate";
import { clock } from "../state/environment";
import { useStore } from "../state/store";
import { isHub } from "../team/hub";
import { Failed, Loading, Placeholder } from "../ui/Placeholder";
import { type Days, daysOf, instantsOf, localDay } from "./periods";
import { Spending } from "./Spending";
import { Merges, Waits } from "./Times";
import { Toolbar } from "./Toolbar";
import { costText, length, totalTokens, unpricedText } from "./words";

const LISTED_CARDS = 10;

export function UsagePage() {
  const { usage, project } = useStore(route);
  const today = useStore(clock, localDay);
  const days = daysOf(usage.range, today);
  return (
    <section className="sheet usage" aria-label="Usage">
      <Toolbar today={today} />
      {/* The key keeps a slow answer for one range from showing under another. */}
      <Report key={[days.first, days.last, project].join()} {...{ days, today, project }} measure={usage.measure} />
    </section>
  );
}

/** It differs after any change to a card, and after a change of prices. */
function fingerprint(all: ReadonlyMap<string, Card>): number {
  return [...all.values()].reduce((sum, card) => sum + card.seq + (card.cost.usd ?? 0), 0);
}

function useReport({ first, last }: Days, project: string) {
  const load = useCallback(() => {
    const zone = {
      time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      utc_offset: -new Date().getTimezoneOffset(),
    };
    const query = { ...instantsOf({ first, last }), ...zone, project, limit: LISTED_CARDS };
    return unwrap(client.GET("/api/usage", { params: { query } }));
  }, [first, last, project]);
  return useResource(
    load,
    [useStore(cards, isHub ? () => 0 : fingerprint), useStore(archiveVersion), useStore(clock)].join(),
  );
}

function Report({ days, today, project, measure }: { days: Days; today: string; project: string; measure: string }) {
  const { data: report, failure, refresh } = useReport(days, project);
  if (!report) {
    return failure ? <Failed title="The usage did not load" failure={failure} retry={refresh} /> : <Loading />;
  }
  const { waits, merges } = report;
  if (report.cards + merges.count + waits.by_day.length + waits.blocked.open + waits.your_turn.open === 0) {
    return (
      <Placeholder icon={ChartColumn} title="No usage in this range">
        <p>Tokens and their estimated cost show here as soon as a session makes a request.</p>
      </Placeholder>
    );
  }
  const unpriced = unpricedText(report.total.cost);
  return (
    <div className="usage-scroller">
      <div className="usage-report">
        {failure && (
          <p className="usage-note" role="alert">
            These figures may be old. {failure.message}
          </p>
        )}
        <Headlines report={report} />
        {unpriced && (
          <p className="usage-unpriced">
            <Info />
            <span>
              {unpriced}. A cost with a plus leaves them out. <code>[prices]</code> in <code>config.toml</code> can
              price them.
            </span>
          </p>
        )}
        {report.cards > 0 && <Spending {...{ report, days, today }} inTokens={measure === "tokens"} />}
        <Waits {...{ waits, days, today }} />
        <Merges merges={merges} />
        <p className="usage-note">
          Costs are estimated from the API's list prices of {report.prices_date}, and any in config.toml. A subscription
          is not billed by the token.
        </p>
      </div>
    </div>
  );
}

function Headlines({ report }: { report: Schemas["UsageReport"] }) {
  const { total, waits, merges } = report;
  const { blocked } = waits;
  const figures = [
    ["Estimated cost", costText(total.cost), `over ${counted(report.cards, "card")}`],
    ["Tokens", compactNumber(totalTokens(total.tokens)), `${compactNumber(total.tokens.output)} of them output`],
    [
      isHub ? "Blocked on people" : "Blocked on you",
      blocked.count + blocked.open > 0 ? length(blocked.total_seconds + blocked.open_seconds) : "–",
      `in ${counted(blocked.count + blocked.open, "wait")}${blocked.open > 0 ? `, ${blocked.open} still open` : ""}`,
    ],
    [
      "Start to merge",
      merges.median_seconds === null ? "–" : length(merges.median_seconds),
      merges.count > 0 ? `median of ${counted(merges.count, "card")}` : "no merges",
    ],
  ];
  return (
    <dl className="usage-headlines">
      {figures.map(([name, figure, note]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd className="usage-figure">{figure}</dd>
          <dd>{note}</dd>
        </div>
      ))}
    </dl>
  );
}

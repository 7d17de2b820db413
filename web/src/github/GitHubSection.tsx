import { BookMarked, CircleCheck, CirclePause, RefreshCw, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { counted } from "../format/numbers";
import { timeOfDay } from "../format/time";
import { Refusal, Section } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { useStored } from "../settings/use-stored";
import { Age } from "../ui/Age";
import { Hint } from "../ui/Hint";
import { requests } from "./requests";

type Warning = Schemas["Warning"];

const ABOUT = <Hint text="Pull requests and issues are read through `gh`, with your own login." />;

export function GitHubSection() {
  const { data: report, failure, set } = useStored(requests.report);
  const asking = useSaving("GitHub was not asked");
  const isBusy = asking.stage === "busy";
  const isIdle = report && !report.problem && report.hosts.length + report.repositories.length === 0;
  return (
    <Section title="GitHub" about={ABOUT}>
      {report?.problem && (
        <Entry icon={<TriangleAlert data-tone="attention" />} title={report.problem.message}>
          <p>
            <Hint text={report.problem.hint} />
          </p>
        </Entry>
      )}
      {report?.hosts.map((host) => (
        <Host key={host.host} host={host} />
      ))}
      {report?.repositories.map((repository) => (
        <Repository key={repository.name} repository={repository} />
      ))}
      <div className="setting-notice">
        <div className="setting-words">
          <p>
            {isIdle && "No project or card is on GitHub yet. "}
            GitHub is asked often while checks run, and seldom when nothing does.
          </p>
          <Refusal failure={asking.failure ?? failure} />
        </div>
        <button
          type="button"
          className="button"
          aria-disabled={isBusy}
          onClick={() => isBusy || asking.attempt(() => requests.refresh().then(set))}
        >
          <RefreshCw className={isBusy ? "spin" : undefined} />
          Refresh
        </button>
      </div>
    </Section>
  );
}

function Entry({ icon, title, children }: { icon: ReactNode; title: string; children: ReactNode }) {
  return (
    <div className="setting-notice">
      {icon}
      <div className="setting-words">
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}

function Problem({ about = "", problem }: { about?: string; problem: Warning | null }) {
  if (!problem) return null;
  return (
    <p>
      <span data-tone="attention">
        {about}
        {problem.message.replace(/\.$/, "")}.
      </span>{" "}
      <Hint text={problem.hint} />
    </p>
  );
}

function Host({ host }: { host: Schemas["GitHubHost"] }) {
  const { login, quota, problem, points_spent: spent, paused_until: pause } = host;
  const Icon = pause ? CirclePause : problem ? TriangleAlert : CircleCheck;
  const share = quota?.limit ? `, ${Math.round((1_000 * spent) / quota.limit) / 10}% of the quota` : "";
  return (
    <Entry
      icon={<Icon data-tone={pause || problem ? "attention" : undefined} />}
      title={login ? `${login} on ${host.host}` : host.host}
    >
      <p>
        {quota &&
          `${quota.remaining.toLocaleString("en")} of ${counted(quota.limit, "point")} left until ${timeOfDay(quota.resets_at)}. `}
        andon spent {spent.toLocaleString("en")} in the last hour{share}.
      </p>
      {pause && <p>Nothing is asked until {timeOfDay(pause)}.</p>}
      <Problem problem={problem} />
    </Entry>
  );
}

function Repository({ repository }: { repository: Schemas["GitHubRepository"] }) {
  const { name, problem, issues_problem: issues, pull_requests: followed, checked_at: at } = repository;
  const icon = problem || issues ? <TriangleAlert data-tone="attention" /> : <BookMarked data-tone="neutral" />;
  return (
    <Entry icon={icon} title={name}>
      {(at || followed > 0) && (
        <p>
          Following {counted(followed, "pull request")}.{" "}
          {at && (
            <>
              GitHub last answered <Age at={at} long />.
            </>
          )}
        </p>
      )}
      <Problem problem={problem} />
      {issues?.message !== problem?.message && <Problem about="Issues: " problem={issues} />}
    </Entry>
  );
}

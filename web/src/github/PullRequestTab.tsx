import "./tab.css";
import { CloudOff, GitPullRequest, RefreshCw, SquareArrowOutUpRight } from "lucide-react";
import type { Card, PullRequest } from "../api/types";
import { offerOf } from "../card/actions";
import { OfferButton } from "../card/OfferButton";
import { Counts } from "../changes/FileName";
import { counted } from "../format/numbers";
import { ExternalLink } from "../navigation/ExternalLink";
import { navigate, route } from "../navigation/navigate";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { Hint } from "../ui/Hint";
import { IconButton } from "../ui/IconButton";
import { Loading, Placeholder } from "../ui/Placeholder";
import { Checks } from "./Checks";
import { byRelevance, fullName, nameOf, nextStep } from "./choice";
import { Description, Reviews, Threads } from "./Discussion";
import { Branches, Facts, Notice, Warnings } from "./parts";
import type { Detail } from "./requests";
import { offerFor } from "./StepButton";
import { isFinished, stateOf } from "./standing";
import { useDetail } from "./use-detail";

export function PullRequestTab({ card }: { card: Card }) {
  const all = byRelevance(card);
  const wanted = useStore(route, (now) => now.pr);
  const pr = all.find((one) => fullName(one) === wanted) ?? all[0];
  if (!pr) return <NoPullRequest card={card} />;
  return (
    <section className="pr-tab reading-width" aria-label="Pull request details">
      {all.length > 1 && (
        <nav className="pr-chooser" aria-label="Pull requests of this card">
          {all.map((one) => (
            <Choice key={one.url} card={card} pr={one} isShown={one === pr} />
          ))}
        </nav>
      )}
      <Shown key={pr.url} card={card} pr={pr} />
    </section>
  );
}

function Choice({ card, pr, isShown }: { card: Card; pr: PullRequest; isShown: boolean }) {
  const state = stateOf(pr);
  return (
    <button
      type="button"
      className="button option"
      aria-pressed={isShown}
      title={pr.standing?.title}
      onClick={() => navigate({ pr: fullName(pr) }, "replace")}
    >
      <state.icon role="img" aria-label={state.label} />
      <span className="truncate">{nameOf(card, pr)}</span>
    </button>
  );
}

function NoPullRequest({ card }: { card: Card }) {
  const open = offerOf(card, "open_pull_request");
  const text = open
    ? "Push the branch and open one, or link one that exists. One that Claude opens shows here by itself."
    : "One that Claude opens shows here by itself. You can also link one that exists.";
  return (
    <Placeholder icon={GitPullRequest} title="No pull request yet">
      <p>
        <Hint text={open?.why ? `${open.why.message}. ${open.why.hint}` : text} />
      </p>
      <div className="placeholder-actions">
        <OfferButton card={card} offer={open} className="primary" />
        <OfferButton card={card} offer={offerOf(card, "link_pull_request")} />
      </div>
    </Placeholder>
  );
}

function Shown({ card, pr }: { card: Card; pr: PullRequest }) {
  const { detail, failure, isReading, refresh } = useDetail(card, pr);
  const phone = useStore(isPhone);
  const { stale } = pr;
  const step = nextStep(card);
  const button = (action: "send_checks" | "send_threads" | "merge") => {
    const isNext = step?.action === action && step.pr === pr;
    return <OfferButton card={card} offer={offerFor(card, action, pr)} className={isNext ? "primary" : ""} />;
  };
  const pushes = !isFinished(pr) && pr.standing?.head_branch === card.branch;
  const retry = (
    <button type="button" className="button" aria-disabled={isReading} onClick={refresh}>
      Try again
    </button>
  );

  return (
    <>
      <header className="pr-head">
        <Heading pr={pr} detail={detail} />
        <Facts pr={pr} />
        <div className="pr-actions">
          {button("merge")}
          {pushes && <OfferButton card={card} offer={offerOf(card, "open_pull_request")} />}
          {step?.action === "cleanup" && (
            <OfferButton card={card} offer={offerOf(card, "cleanup")} className="primary" />
          )}
          <ExternalLink className="button subtle" href={pr.url}>
            <SquareArrowOutUpRight />
            <span className={phone ? "visually-hidden" : undefined}>GitHub</span>
          </ExternalLink>
          <span className="pr-tools">
            <IconButton icon={RefreshCw} label="Refresh" aria-busy={isReading} onClick={refresh} />
            {[offerOf(card, "link_pull_request"), offerFor(card, "dismiss_pull_request", pr)].map(
              (offer) =>
                offer && (
                  <IconButton
                    key={offer.action}
                    icon={offer.icon}
                    label={offer.action === "link_pull_request" ? "Link a pull request" : "Dismiss this pull request"}
                    aria-disabled={offer.why && true}
                    onClick={() => offer.run(card)}
                  />
                ),
            )}
          </span>
        </div>
        {stale && (
          <Notice
            icon={CloudOff}
            message={
              <>
                Stale since <Age at={stale.since} long />: {stale.message}
              </>
            }
            hint={stale.hint}
          >
            {retry}
          </Notice>
        )}
        {failure && failure.message !== stale?.message && (
          <Notice
            tone="wrong"
            message={`${detail ? "This may be out of date" : "The rest did not load"}: ${failure.message}`}
            hint={failure.hint}
          >
            {!stale && retry}
          </Notice>
        )}
        <Warnings warnings={detail?.warnings} />
      </header>
      {!detail && !failure && <Loading />}
      {detail && (
        <>
          <Description text={detail.body} />
          <Checks checks={detail.checks} action={button("send_checks")} />
          <Reviews detail={detail} action={detail.threads.length === 0 && button("send_threads")} />
          <Threads threads={detail.threads} action={button("send_threads")} />
        </>
      )}
    </>
  );
}

function Heading({ pr, detail }: { pr: PullRequest; detail?: Detail }) {
  const { standing, finished_at: finishedAt } = pr;
  const state = stateOf(pr);
  const at = finishedAt ?? standing?.opened_at;
  return (
    <>
      <h3>
        <bdi>{standing?.title}</bdi> <span className="quiet">{fullName(pr)}</span>
      </h3>
      <p className="pr-meta">
        <span className="chip">
          <state.icon />
          {state.label}
        </span>
        {standing && <Branches from={standing.head_branch} to={standing.base_branch} />}
        {at && (
          <span>
            {detail?.author && `${detail.author} · `}
            {finishedAt ? pr.state : "opened"} <Age at={at} long />
          </span>
        )}
        {detail && (
          <span>
            {counted(detail.files, "file")} <Counts {...detail} />
          </span>
        )}
      </p>
    </>
  );
}

import { GitMerge, ListOrdered } from "lucide-react";
import { useState } from "react";
import type { Card, PullRequest, Schemas } from "../api/types";
import { overlay } from "../app/overlay";
import { perform } from "../card/actions";
import { remember } from "../live/cards";
import { useSaving } from "../settings/use-saving";
import { savedStore } from "../state/saved";
import { useStore } from "../state/store";
import { toast } from "../ui/toasts";
import { fullName, nameOf } from "./choice";
import { DialogForm } from "./DialogForm";
import { Branches, Facts, Notice, Ref, Warnings } from "./parts";
import { type Detail, requests } from "./requests";
import { isFinished, shortCommit } from "./standing";
import { useDetail } from "./use-detail";

type Method = Schemas["MergeMethod"];
type Merged = Schemas["Merged"];

const METHODS: Record<Method, { label: string; note: string }> = {
  merge: { label: "Merge commit", note: "Keeps every commit" },
  squash: { label: "Squash", note: "Makes one commit of all" },
  rebase: { label: "Rebase", note: "Replays each commit" },
};

const habit = savedStore("merge", { deleteBranch: false });
const headOf = (pr: PullRequest) => pr.standing?.head_commit;

/** `opened` is the pull request as the person saw it. Its commit stays the one to merge until they choose another. */
export function MergeDialog({ card, opened }: { card: Card; opened: PullRequest }) {
  const [merged, setMerged] = useState<Merged>();
  return merged ? <Outcome card={card} merged={merged} /> : <Order card={card} opened={opened} done={setMerged} />;
}

function Order({ card, opened, done }: { card: Card; opened: PullRequest; done(merged: Merged): void }) {
  const live = card.pull_requests.find(({ url }) => url === opened.url) ?? opened;
  const { detail, failure, refresh } = useDetail(card, live);
  const latest = detail && !failure ? detail.pull_request : live;
  const [shown, show] = useState(opened);
  const head = headOf(shown);
  const newHead = head && headOf(latest) !== head ? headOf(latest) : undefined;
  if (shown !== latest && latest.standing && !newHead) show(latest);

  const [chosen, choose] = useState<Method>();
  const method = detail?.merge_methods.find((one) => one === chosen) ?? detail?.merge_methods[0];
  const { deleteBranch } = useStore(habit);
  const merging = useSaving(`${fullName(opened)} was not merged`);
  const isBusy = merging.stage === "busy";
  const obstacle = isBusy ? undefined : detail?.merge_obstacle;

  async function merge() {
    if (!detail || !head) return;
    const own = overlay.get();
    const merged = await requests.merge(card.id, {
      which: opened.url,
      method: method ?? "merge",
      head_commit: head,
      delete_branch: deleteBranch && mayDeleteBranch(detail),
    });
    remember(merged.card);
    if (overlay.get() === own) return done(merged);
    toast({ text: outcomeOf(merged), hint: merged.warnings.map(({ message }) => message).join(". ") });
  }
  function takeLatest() {
    show(latest);
    merging.reset();
  }

  return (
    <DialogForm
      title={`Merge ${nameOf(card, opened)}`}
      loading={!detail && "Asking GitHub…"}
      unread={failure}
      reread={refresh}
      refusal={merging.failure}
      note={head && `Only if its head is still ${shortCommit(head)}.`}
      verb={detail?.has_merge_queue ? "Add to the queue" : "Merge"}
      isReady={Boolean(detail && head) && !obstacle}
      isBusy={isBusy}
      submit={async () => (await merging.attempt(merge)) || refresh()}
    >
      {shown.standing && head && (
        <div className="pr-plan">
          <strong dir="auto">{shown.standing.title}</strong>
          <p className="pr-meta">
            <Branches from={shown.standing.head_branch} to={shown.standing.base_branch} />
            <span>
              at <Ref name={shortCommit(head)} title={head} />
            </span>
          </p>
          <Facts pr={shown} />
        </div>
      )}
      {newHead && (
        <Notice
          tone="attention"
          message={`The branch has moved to ${shortCommit(newHead)} since you looked.`}
          hint="This still names the commit above, so GitHub would refuse it."
        >
          <button type="button" className="button" onClick={takeLatest}>
            Show the new commit
          </button>
        </Notice>
      )}
      {detail && !isFinished(detail.pull_request) && <Options detail={detail} method={method} choose={choose} />}
      <Warnings warnings={[obstacle, detail?.unpushed_work, ...(detail?.warnings ?? [])].flatMap((one) => one ?? [])} />
    </DialogForm>
  );
}

const mayDeleteBranch = (detail: Detail) => !detail.deletes_branch && !detail.has_merge_queue;

function Options({ detail, method, choose }: { detail: Detail; method?: Method; choose(method: Method): void }) {
  const { deleteBranch } = useStore(habit);
  return (
    <>
      {detail.has_merge_queue ? (
        <p className="modal-text">The base branch has a merge queue, which chooses the method.</p>
      ) : (
        <fieldset className="choices" aria-label="Method">
          {detail.merge_methods.map((one) => (
            <label key={one}>
              <input type="radio" name="method" checked={one === method} onChange={() => choose(one)} />
              {METHODS[one].label}
              <small className="quiet truncate">{METHODS[one].note}</small>
            </label>
          ))}
        </fieldset>
      )}
      {mayDeleteBranch(detail) && (
        <label className="pr-tick">
          <input type="checkbox" checked={deleteBranch} onChange={() => habit.set({ deleteBranch: !deleteBranch })} />
          Delete the branch on GitHub
        </label>
      )}
      {detail.deletes_branch && <p className="task-note">GitHub deletes the branch there after the merge.</p>}
    </>
  );
}

function outcomeOf({ pull_request: pr }: Merged): string {
  const base = pr.standing?.base_branch ?? "its base";
  return `${fullName(pr)} is ${pr.state === "merged" ? "merged into" : "in the merge queue of"} ${base}.`;
}

function Outcome({ card, merged }: { card: Card; merged: Merged }) {
  const isMerged = merged.pull_request.state === "merged";
  // Another pull request may still need the worktree.
  const offersCleanup = isMerged && card.actions.includes("cleanup") && card.pull_requests.every(isFinished);
  return (
    <DialogForm
      title={`${isMerged ? "Merged" : "Queued"} ${nameOf(card, merged.pull_request)}`}
      verb={offersCleanup ? "Clean up…" : undefined}
      confirms
      decline="Not now"
      submit={() => perform(card, "cleanup")}
    >
      <Notice icon={isMerged ? GitMerge : ListOrdered} message={outcomeOf(merged)} />
      <Warnings warnings={merged.warnings} />
      {offersCleanup && (
        <p className="modal-text">Its worktree and terminals are still here. You see what would go before it does.</p>
      )}
    </DialogForm>
  );
}

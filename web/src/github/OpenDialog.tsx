import { useCallback, useState } from "react";
import type { Card, Schemas } from "../api/types";
import { useResource } from "../api/use-resource";
import { counted } from "../format/numbers";
import { remember } from "../live/cards";
import { useSaving } from "../settings/use-saving";
import { savedStore } from "../state/saved";
import { useStore } from "../state/store";
import { Field } from "../ui/Field";
import { TextArea } from "../ui/TextArea";
import { toast } from "../ui/toasts";
import { branchIsProposed, fullName } from "./choice";
import { closeAfter, DialogForm } from "./DialogForm";
import { Notice, Ref } from "./parts";
import { requests } from "./requests";
import { shortCommit } from "./standing";

/** Only what the person has changed. The rest follows the proposal. */
type Draft = Partial<{ title: string; body: string; base: string; draft: boolean }>;

/** GitHub's limit. */
const LONGEST_TITLE = 256;

/** Pushes the card's branch, and opens a pull request unless it has one. Closing it keeps the draft. */
export function OpenDialog({ card }: { card: Card }) {
  const saved = savedStore<Draft>(`pull-request:${card.id}`, {});
  const draft = useStore(saved);
  const [askedBase, askAbout] = useState(draft.base?.trim() || undefined);
  const load = useCallback(() => requests.proposal(card.id, askedBase), [card.id, askedBase]);
  const { data: proposal, failure, refresh } = useResource(load, 0);
  const pushing = useSaving("The pull request was not opened");

  const form = { title: "", body: "", base: "", draft: false, ...proposal, ...draft };
  const onlyPushes = proposal ? proposal.existing !== null : branchIsProposed(card);
  const isEdited = Object.keys(draft).length > 0;

  function change(fields: Draft) {
    saved.set({ ...saved.get(), ...fields });
    if (pushing.failure) pushing.reset();
  }
  function startOver() {
    saved.set({});
    askAbout(undefined);
    toast({ text: "Discarded the draft.", undo: () => saved.set(draft) });
  }
  async function push() {
    if (!proposal) return;
    const { title, body, base, draft } = form;
    const order = { title, body, base: base.trim() || proposal.base, draft, head_commit: proposal.head_commit };
    const opened = await closeAfter(requests.open(card.id, order));
    remember(opened.card);
    if (opened.is_new) saved.set({});
    toast({ text: `${opened.is_new ? "Opened" : "Pushed to"} ${fullName(opened.pull_request)}.` });
  }

  return (
    <DialogForm
      title={onlyPushes ? "Push to the pull request" : "Open a pull request"}
      wide={!onlyPushes}
      loading={!proposal && "Looking at the branch…"}
      unread={failure}
      reread={refresh}
      refusal={pushing.failure}
      note={
        isEdited && (
          <button type="button" className="button subtle" onClick={startOver}>
            Discard
          </button>
        )
      }
      verb={onlyPushes ? "Push" : "Push and open"}
      isReady={proposal !== undefined && (onlyPushes || form.title.trim() !== "")}
      isBusy={pushing.stage === "busy"}
      // It may have been refused because the branch has moved.
      submit={async () => (await pushing.attempt(push)) || refresh()}
    >
      {proposal && <Plan proposal={proposal} />}
      {!onlyPushes && (proposal || (failure && isEdited)) && (
        <>
          <Field label="Title">
            {(id) => (
              <input
                id={id}
                className="setting-field"
                dir="auto"
                autoComplete="off"
                maxLength={LONGEST_TITLE}
                // biome-ignore lint/a11y/noAutofocus: it comes after the dialog has opened
                autoFocus
                value={form.title}
                onChange={({ target }) => change({ title: target.value })}
              />
            )}
          </Field>
          <Field label="Description" about="Markdown">
            {(id) => (
              <TextArea
                id={id}
                className="setting-field pr-body-field"
                value={form.body}
                onChange={({ target }) => change({ body: target.value })}
              />
            )}
          </Field>
          <div className="pr-dialog-pair">
            <Field label="Base branch">
              {(id) => (
                <input
                  id={id}
                  className="setting-field"
                  data-code
                  autoComplete="off"
                  autoCapitalize="none"
                  spellCheck={false}
                  placeholder={proposal?.base}
                  value={form.base}
                  onChange={({ target }) => change({ base: target.value })}
                  onBlur={() => askAbout(draft.base?.trim() || undefined)}
                />
              )}
            </Field>
            <label className="pr-tick">
              <input type="checkbox" checked={form.draft} onChange={() => change({ draft: !form.draft })} />
              Open as a draft
            </label>
          </div>
        </>
      )}
    </DialogForm>
  );
}

function Plan({ proposal }: { proposal: Schemas["Proposal"] }) {
  const { branch, remote, repo, base, commits, existing, head_commit: head, uncommitted_files: left } = proposal;
  return (
    <>
      <div className="pr-plan">
        <p>
          Pushes <Ref name={branch} /> at <Ref name={shortCommit(head)} title={head} /> to <Ref name={remote} />
          {existing ? (
            `, which updates ${fullName(existing)}.`
          ) : (
            <>
              , and asks {repo} to merge it into <Ref name={base} />.
            </>
          )}
        </p>
        {commits.length > 0 && (
          <details>
            <summary>
              {counted(commits.length, "commit")} that {base} lacks
            </summary>
            <ol>
              {commits.map((subject, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: subjects may be equal
                <li key={index} className="truncate" dir="auto">
                  {subject}
                </li>
              ))}
            </ol>
          </details>
        )}
      </div>
      {proposal.merged_commits && <Notice tone="attention" {...proposal.merged_commits} />}
      {left > 0 && (
        <Notice
          tone="attention"
          message={`${counted(left, "uncommitted file")} ${left === 1 ? "stays" : "stay"} out.`}
          hint="Only commits are pushed. Ask Claude to commit first if that work belongs in it."
        />
      )}
    </>
  );
}

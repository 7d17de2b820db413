import "./team.css";
import { MessageSquare, Trash2 } from "lucide-react";
import { type KeyboardEvent, useCallback } from "react";
import { newUuid } from "../api/client";
import type { Card } from "../api/types";
import { useResource } from "../api/use-resource";
import { overlay } from "../app/overlay";
import { bindingOf } from "../commands/bindings";
import { Refusal } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { savedStore } from "../state/saved";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { IconButton } from "../ui/IconButton";
import { Failed, Loading, Placeholder } from "../ui/Placeholder";
import { TextArea } from "../ui/TextArea";
import { tellFailure } from "./parts";
import { mayChange, requests, team } from "./requests";

export function Comments({ card }: { card: Card }) {
  const load = useCallback(() => requests.comments(card.id), [card.id]);
  const { data: comments, failure, refresh } = useResource(load, card.team?.comments ?? 0);
  const now = useStore(team);
  if (!comments)
    return failure ? <Failed title="The comments did not load" failure={failure} retry={refresh} /> : <Loading />;
  const remove = (id: string) =>
    overlay.set({
      kind: "confirm",
      title: "Delete the comment?",
      text: "It is deleted for everyone.",
      verb: "Delete",
      run: () => void requests.deleteComment(card.id, id).then(refresh, tellFailure),
    });
  return (
    <>
      {comments.length === 0 ? (
        <Placeholder icon={MessageSquare} title="No comments yet">
          <p>They are for the team. Claude does not get them.</p>
        </Placeholder>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        <ol className="team-comments" aria-label="Comments" tabIndex={0}>
          {comments.map(({ id, author, at, text }) => (
            <li key={id} className="reading-width">
              <div>
                <strong className="truncate">{author}</strong>
                <Age className="quiet" at={at} long />
                {mayChange(now) && (now?.me.role === "admin" || now?.me.name === author) && (
                  <IconButton icon={Trash2} label="Delete the comment" onClick={() => remove(id)} />
                )}
              </div>
              <p dir="auto">{text}</p>
            </li>
          ))}
        </ol>
      )}
      {mayChange(now) && <NewComment card={card.id} added={refresh} />}
    </>
  );
}

function NewComment({ card, added }: { card: string; added(): void }) {
  // The key changes with the text, so that trying again cannot add it twice.
  const saved = savedStore(`comment:${card}`, { text: "", key: "" });
  const { text, key } = useStore(saved);
  const saving = useSaving("The comment was not added");
  async function send() {
    if (!text.trim() || !(await saving.attempt(() => requests.comment(card, text, key)))) return;
    if (saved.get().key === key) saved.set({ text: "", key: "" });
    added();
  }
  function onKeyDown(event: KeyboardEvent) {
    if (bindingOf(event.nativeEvent) !== "Mod+Enter") return;
    event.preventDefault();
    void send();
  }
  return (
    <div className="team-new-comment reading-width">
      <TextArea
        className="setting-field"
        aria-label="New comment"
        placeholder="Write to the team…"
        value={text}
        onChange={({ target }) => saved.set({ text: target.value, key: newUuid() })}
        onKeyDown={onKeyDown}
      />
      <button type="button" className="button primary" aria-disabled={!text.trim()} onClick={send}>
        Comment
      </button>
      <Refusal failure={saving.failure} />
    </div>
  );
}

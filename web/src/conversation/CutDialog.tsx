import "./lineage.css";
import { FileCheck2, LoaderCircle } from "lucide-react";
import { type SyntheticEvent, useCallback, useState } from "react";
import { client, once, unwrap } from "../api/client";
import { asFailure, type Failure } from "../api/failure";
import type { Card, Entry } from "../api/types";
import { useResource } from "../api/use-resource";
import { closeOverlay, overlay } from "../app/overlay";
import { counted } from "../format/numbers";
import { remember } from "../live/cards";
import { navigate, openCard } from "../navigation/navigate";
import { Hint } from "../ui/Hint";
import { Modal } from "../ui/Modal";
import { Failed, Loading } from "../ui/Placeholder";
import { toast } from "../ui/toasts";
import { sendUndo } from "./lineage";
import { turnsUpTo } from "./position";
import { keyOf } from "./rows";
import { type Turn, TurnList } from "./TurnList";

export interface Cut {
  card: Card;
  purpose: "fork" | "checkpoint";
  /** The key of the first prompt to leave out. */
  before?: string;
  /** Or an entry of the last turn to keep. */
  holding?: Entry;
  worktree?: boolean;
}

export function CutDialog(cut: Cut) {
  const card = cut.card.id;
  const load = useCallback(() => unwrap(client.GET("/api/cards/{card}/turns", { params: { path: { card } } })), [card]);
  const { data: turns, failure, refresh } = useResource(load, 0);
  return (
    <Modal title={cut.purpose === "fork" ? "Fork this card" : "Go back to a turn"} onClose={closeOverlay}>
      {turns ? (
        <CutForm {...cut} turns={turns} />
      ) : (
        <div className="cut-waiting">
          {failure ? <Failed title="The turns did not load" failure={failure} retry={refresh} /> : <Loading />}
        </div>
      )}
    </Modal>
  );
}

async function fork(card: Card, { prompt }: Turn, worktree: boolean) {
  const [path, body] = [{ card: card.id }, { at_entry: prompt.id, worktree }];
  const made = await once((header) => client.POST("/api/cards/{card}/forks", { params: { path, header }, body }));
  remember(made);
  openCard(made.id, "conversation");
}

async function checkpoint(card: Card, { number, prompt }: Turn) {
  const [path, body] = [{ card: card.id }, { at_entry: prompt.id }];
  remember(await once((header) => client.POST("/api/cards/{card}/checkpoints", { params: { path, header }, body })));
  navigate({ at: "" }, "replace");
  toast({ text: `Back at turn ${number}`, hint: "No file was changed.", undo: () => void sendUndo(card) });
}

function CutForm({ card, purpose, before, holding, turns, ...given }: Cut & { turns: Turn[] }) {
  const forks = purpose === "fork";
  const most = forks ? turns.length : turns.length - 1;
  const prompts = turns.map(({ prompt }) => prompt);
  const named = holding ? turnsUpTo(prompts, holding) : prompts.findIndex((prompt) => keyOf(prompt) === before);
  const [kept, setKept] = useState(named > 0 ? named : most);
  const [worktree, setWorktree] = useState(given.worktree ?? false);
  const [state, setState] = useState<"ready" | "sending" | Failure>("ready");
  const last = turns[kept - 1];

  async function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (!last || state === "sending") return;
    const dialog = overlay.get();
    setState("sending");
    try {
      await (forks ? fork(card, last, worktree) : checkpoint(card, last));
      if (overlay.get() === dialog) closeOverlay();
    } catch (error) {
      const failure = asFailure(error);
      setState(failure);
      if (overlay.get() !== dialog) toast({ text: failure.message, hint: failure.hint, failed: true });
    }
  }

  return (
    <form className="modal-form cut-form" onSubmit={submit}>
      <p className="modal-text">
        {!last
          ? `This conversation has ${counted(turns.length, "turn")}, so there is none to ${forks ? "fork" : "go back to"}.`
          : forks
            ? "A new card goes on from the end of the turn that you choose. This one stays as it is."
            : "Claude forgets all that came after the turn that you choose. You can undo this."}
      </p>
      {last && <TurnList turns={turns} kept={kept} most={most} onChoose={setKept} />}
      {last && (forks ? <WorktreeChoice card={card} chosen={worktree} onChoose={setWorktree} /> : <FilesNote />)}
      {typeof state === "object" && (
        <p className="cut-failure" role="alert">
          {state.message}. <Hint text={state.hint} />
        </p>
      )}
      <div className="modal-actions">
        <span className="quiet">{last && `Keeps ${kept} of ${counted(turns.length, "turn")}`}</span>
        <button type="button" className="button" onClick={closeOverlay}>
          Cancel
        </button>
        <button type="submit" className="button primary" aria-disabled={!last || state === "sending"}>
          {state === "sending" && <LoaderCircle className="spin" />}
          {forks ? "Fork" : "Go back"}
        </button>
      </div>
    </form>
  );
}

function FilesNote() {
  return (
    <div className="cut-note">
      <FileCheck2 />
      <p>
        <strong>A checkpoint does not change files.</strong>
        <span className="quiet">Edits, commits and commands from the later turns all stay.</span>
      </p>
    </div>
  );
}

function WorktreeChoice({ card, chosen, onChoose }: { card: Card; chosen: boolean; onChoose(on: boolean): void }) {
  const obstacle = card.unavailable.find(({ action }) => action === "fork_in_worktree");
  const effect = chosen
    ? "It starts from this card’s files as they are now, not as they were at that turn."
    : "Without one, both cards work on the same files.";
  return (
    <label className="cut-note">
      <input type="checkbox" checked={chosen} disabled={Boolean(obstacle)} onChange={() => onChoose(!chosen)} />
      <span>
        <strong>In a new worktree</strong>
        <span className="quiet">
          {obstacle ? (
            <>
              {obstacle.message}. <Hint text={obstacle.hint} />
            </>
          ) : (
            effect
          )}
        </span>
      </span>
    </label>
  );
}

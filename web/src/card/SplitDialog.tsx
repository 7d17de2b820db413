import "./split.css";
import { type SyntheticEvent, useCallback, useState } from "react";
import { client, unwrap } from "../api/client";
import type { Card, Schemas } from "../api/types";
import { useResource } from "../api/use-resource";
import { closeOverlay } from "../app/overlay";
import { day, timeOfDay } from "../format/time";
import { Modal } from "../ui/Modal";
import { Failed, Loading } from "../ui/Placeholder";
import { editCard } from "./edit";

type Session = Schemas["SessionSummary"];

function particulars({ id, started_at: at, copied, set_aside }: Session): string {
  const when = at ? `${copied ? "Copied " : ""}${day(at)}, ${timeOfDay(at)}` : "Its files are gone";
  return [when, set_aside && "set aside", id.slice(0, 8)].filter(Boolean).join(" · ");
}

export function SplitDialog({ card }: { card: Card }) {
  const load = useCallback(
    () => unwrap(client.GET("/api/cards/{card}/sessions", { params: { path: { card: card.id } } })),
    [card.id],
  );
  const { data: sessions, failure, refresh } = useResource(load, card.session_ids.length);
  return (
    <Modal title="Split card" onClose={closeOverlay}>
      {sessions ? (
        <Choice card={card} sessions={sessions} />
      ) : failure ? (
        <Failed title="Its sessions cannot be shown" failure={failure} retry={refresh} />
      ) : (
        <Loading />
      )}
    </Modal>
  );
}

function Choice({ card, sessions }: { card: Card; sessions: Session[] }) {
  const [session, setSession] = useState(sessions.at(-1)?.id ?? "");

  function split(event: SyntheticEvent) {
    event.preventDefault();
    closeOverlay();
    void editCard(card, { type: "split", session });
  }

  return (
    <form className="modal-form" onSubmit={split}>
      <fieldset className="choices">
        <legend className="modal-text">Which session is other work? It gets a card of its own.</legend>
        {sessions.map((one) => (
          <label key={one.id} className="split-session">
            <input
              type="radio"
              name="session"
              checked={one.id === session}
              disabled={!one.started_at}
              // biome-ignore lint/a11y/noAutofocus: it comes after the dialog has opened
              autoFocus={one.id === session}
              onChange={() => setSession(one.id)}
            />
            <span>
              <span className="truncate" dir="auto">
                {one.first_prompt ?? "No prompt"}
              </span>
              <small className="quiet truncate">{particulars(one)}</small>
            </span>
          </label>
        ))}
      </fieldset>
      <div className="modal-actions">
        <span className="quiet">No transcript is changed.</span>
        <button type="button" className="button" onClick={closeOverlay}>
          Cancel
        </button>
        <button type="submit" className="button primary">
          Split
        </button>
      </div>
    </form>
  );
}

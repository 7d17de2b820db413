import "./detail.css";
import { SearchX, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { api } from "../api/client";
import { asFailure, type Failure } from "../api/failure";
import type { Card } from "../api/types";
import { revealId, selectInPlace } from "../board/selection";
import { cards, remember } from "../live/cards";
import { closeCard, navigate, route } from "../navigation/navigate";
import { handDraftOn } from "../prompts/draft";
import { createChunk } from "../state/chunk";
import { useStore } from "../state/store";
import { Boundary } from "../ui/Boundary";
import { IconButton } from "../ui/IconButton";
import { Failed, Loading, Placeholder } from "../ui/Placeholder";

const chunk = createChunk(() => import("./Detail"));

/** Markdown is left out of the first load, and fetched soon after so that the first card opens at once. */
export function preloadDetail() {
  const timer = setTimeout(chunk.load, 300);
  return () => clearTimeout(timer);
}

function closeOnBareBoard({ target }: MouseEvent) {
  if (target instanceof Element && target.closest(".columns") && !target.closest("[data-card-id]")) closeCard();
}

/** The frame around an open card. It is not modal: the board beside it stays live and takes clicks. */
export function DetailPanel({ id }: { id: string }) {
  const card = useStore(cards, (all) => all.get(id));
  const panel = useRef<HTMLElement>(null);

  const focus = useStore(route, (now) => now.focus);
  useEffect(chunk.load, []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the other layout has another list to scroll to the card
  useEffect(() => selectInPlace(id), [id, focus]);

  useEffect(() => {
    if (!panel.current?.contains(document.activeElement)) panel.current?.focus({ preventScroll: true });
    return () => {
      if (!route.get().card) revealId.set(id);
    };
  }, [id]);

  useEffect(() => {
    addEventListener("click", closeOnBareBoard);
    return () => removeEventListener("click", closeOnBareBoard);
  }, []);

  return (
    <section className="detail" ref={panel} tabIndex={-1} aria-label="Card detail">
      <Boundary key={id}>{card ? <LoadedDetail card={card} /> : <Lookup id={id} />}</Boundary>
    </section>
  );
}

function LoadedDetail({ card }: { card: Card }) {
  const { module, error } = useStore(chunk.state);
  if (error) throw error;
  return module ? <module.Detail card={card} /> : <Loading />;
}

/** Fetches a card that the live socket does not carry: an archived one, or one named by a prefix or a session id. */
function Lookup({ id }: { id: string }) {
  const [failure, setFailure] = useState<Failure | null>(null);
  useEffect(() => {
    if (failure) return;
    api.card(id).then(
      (card) => {
        remember(card);
        handDraftOn(id, card.id);
        if (route.get().card === id) navigate({ ...route.get(), card: card.id }, "replace");
      },
      (error) => setFailure(asFailure(error)),
    );
  }, [id, failure]);

  return (
    <>
      <div className="detail-bar">
        <IconButton className="detail-bar-end" icon={X} label="Close" shortcut="Esc" onClick={closeCard} />
      </div>
      {!failure && <Loading />}
      {failure?.status === 404 ? (
        <Placeholder icon={SearchX} title="No such card">
          <p>It may have been merged into another card, or its files may be gone.</p>
        </Placeholder>
      ) : (
        failure && <Failed title="The card did not load" failure={failure} retry={() => setFailure(null)} />
      )}
    </>
  );
}

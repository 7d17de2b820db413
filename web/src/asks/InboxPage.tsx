import "./inbox.css";
import { CheckCheck, GitBranch, Zap } from "lucide-react";
import { memo, useMemo } from "react";
import type { Card } from "../api/types";
import { useResource } from "../api/use-resource";
import { overlay } from "../app/overlay";
import { CardList } from "../board/CardList";
import { lane } from "../board/ColumnView";
import { selectedId } from "../board/selection";
import { useSelectable } from "../board/use-selectable";
import { offerOf } from "../card/actions";
import { MenuButton } from "../card/CardMenu";
import { CardRow } from "../card/CardRow";
import { Marks } from "../card/Marks";
import { Now } from "../card/Now";
import { OfferButton } from "../card/OfferButton";
import { boardStatus, cards } from "../live/cards";
import { Link } from "../navigation/Link";
import { route } from "../navigation/navigate";
import { HooksDialog } from "../settings/HooksDialog";
import { requests } from "../settings/requests";
import { useStore } from "../state/store";
import { isHub } from "../team/hub";
import { Age } from "../ui/Age";
import { Placeholder } from "../ui/Placeholder";
import { inboxOf } from "./inbox";
import { WholeAsk, WhyNotHere } from "./WholeAsk";

const loadHooks = async () => (isHub ? undefined : requests.hooks());

export function InboxPage({ asSidebar }: { asSidebar: boolean }) {
  const all = useStore(cards);
  const loaded = useStore(boardStatus, (status) => status !== null);
  // The dialog that installs hooks is an overlay, so each one that closes is a reason to look again.
  const hooks = useResource(
    loadHooks,
    useStore(overlay, (open) => Number(open?.kind === "dialog")),
  ).data;
  const lacksHooks = hooks !== undefined && hooks.state !== "installed";
  const rows = useMemo(() => {
    const waiting = inboxOf(all);
    const elsewhere = waiting.filter((card) => card.asks.length === 0);
    return [...waiting.filter((card) => card.asks.length > 0), ...lane("Cannot be answered here", elsewhere)];
  }, [all]);

  if (!loaded) return null;
  if (asSidebar) {
    return (
      <nav className="sidebar" aria-label="Cards">
        <CardList rows={rows} cardHeight={52} renderCard={(card) => <CardRow card={card} />} />
      </nav>
    );
  }
  if (rows.length === 0) {
    return (
      <Placeholder icon={CheckCheck} title="Nothing waits for an answer">
        <p>
          Permissions, questions and plans from all your sessions come here{lacksHooks && ", once hooks are installed"}.
        </p>
        {lacksHooks && <InstallHooks />}
      </Placeholder>
    );
  }
  return (
    <div className="inbox">
      <CardList rows={rows} cardHeight={260} renderCard={(card) => <Item card={card} lacksHooks={lacksHooks} />} />
    </div>
  );
}

const Item = memo(function Item({ card, lacksHooks }: { card: Card; lacksHooks: boolean }) {
  const { selected, link } = useSelectable(card.id);
  const isNearest = useStore(route, (now) => now.card !== card.id);
  return (
    <article
      className="inbox-item"
      data-card-id={card.id}
      data-selected={selected}
      // Not at a mouse's press: the keys that then show would move the button from under it.
      onFocus={({ target }) => target.matches(":focus-visible") && selectedId.set(card.id)}
      onChange={() => selectedId.set(card.id)}
    >
      <div className="inbox-head">
        <Link {...link} className="card-link truncate" dir="auto">
          {card.title}
        </Link>
        <span className="inbox-place">
          {card.team && <span className="truncate">{card.machine}</span>}
          {card.project_name && <span className="truncate">{card.project_name}</span>}
          {card.branch && (
            <span className="card-branch">
              <GitBranch />
              <span className="truncate">{card.branch}</span>
            </span>
          )}
        </span>
        <Marks card={card} />
        <Age className="card-age" at={card.asks[0]?.asked_at ?? card.since} />
        <MenuButton card={card} />
      </div>
      {card.asks.map((ask) => (
        <WholeAsk key={ask.id} ask={ask} isNearest={isNearest} />
      ))}
      {card.asks.length === 0 && <WayOut card={card} lacksHooks={lacksHooks} />}
    </article>
  );
});

function WayOut({ card, lacksHooks }: { card: Card; lacksHooks: boolean }) {
  return (
    <>
      <Now card={card} />
      <div className="inbox-way-out">
        <WhyNotHere card={card} />
        {lacksHooks && !card.mounted && card.reason !== "trust" && <InstallHooks />}
        {card.actions.includes("attach") && <OfferButton card={card} offer={offerOf(card, "attach")} />}
      </div>
    </>
  );
}

function InstallHooks() {
  return (
    <button type="button" className="button" onClick={() => overlay.set({ kind: "dialog", element: <HooksDialog /> })}>
      <Zap />
      Install hooks…
    </button>
  );
}

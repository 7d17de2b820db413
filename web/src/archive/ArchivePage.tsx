import "./archive.css";
import { Archive, ArchiveRestore, GitBranch, SearchX } from "lucide-react";
import { memo, useEffect, useMemo } from "react";
import type { Card } from "../api/types";
import { CardList } from "../board/CardList";
import { useSelectable } from "../board/use-selectable";
import { offerOf } from "../card/actions";
import { MenuButton, openMenuAtPointer } from "../card/CardMenu";
import { CardRow } from "../card/CardRow";
import { Marks } from "../card/Marks";
import { isFiltered } from "../filters/match";
import { counted } from "../format/numbers";
import { archiveVersion, boardStatus } from "../live/cards";
import { Link } from "../navigation/Link";
import { route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { Age } from "../ui/Age";
import { Failed, Loading, Placeholder } from "../ui/Placeholder";
import { archivedCards, loadMoreArchive, refreshArchive, shownArchive } from "./pages";

export function ArchivePage({ asSidebar }: { asSidebar: boolean }) {
  const { project, machine, person, q } = useStore(route);
  const filters = useMemo(() => ({ project, machine, person, q }), [project, machine, person, q]);
  const version = useStore(archiveVersion);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new version is the reason to load again
  useEffect(() => refreshArchive(filters), [filters, version]);

  const { filters: answered, complete, failure } = useStore(archivedCards);
  const shown = useStore(shownArchive);
  const total = useStore(boardStatus, (status) => status?.archived ?? 0);

  if (failure) return <Failed title="The archive did not load" failure={failure} retry={() => refreshArchive()} />;
  if (!answered) return <Loading />;
  const filtered = isFiltered(answered);
  if (shown.length === 0) {
    return filtered ? (
      <Placeholder icon={SearchX} title="No archived cards match">
        <p>The search looks at titles, first prompts, projects, branches and ids.</p>
        <SearchAll q={answered.q} />
      </Placeholder>
    ) : (
      <Placeholder icon={Archive} title="The archive is empty">
        <p>Cards come here when they have been quiet for a while, or when you archive them. Nothing is deleted.</p>
      </Placeholder>
    );
  }
  const found = `${complete ? "" : "At least "}${counted(shown.length, "card")} found`;
  return (
    <section className={asSidebar ? "sidebar" : "sheet archive"} data-column="archive" aria-label="Archive">
      <div className="archive-summary">
        <h2>{filtered ? found : counted(total, "archived card")}</h2>
        {!asSidebar && <SearchAll q={answered.q} className="text-link" />}
      </div>
      <CardList
        // Another search starts at the top.
        key={JSON.stringify(answered)}
        rows={shown}
        cardHeight={asSidebar ? 50 : 40}
        renderCard={(card) => (asSidebar ? <CardRow card={card} /> : <ArchiveRow card={card} />)}
        onNearEnd={loadMoreArchive}
      />
    </section>
  );
}

function SearchAll({ q, className = "button" }: { q: string; className?: string }) {
  return (
    <Link className={className} to={{ page: "search", card: "", search: q }}>
      Search inside conversations
    </Link>
  );
}

const ArchiveRow = memo(function ArchiveRow({ card }: { card: Card }) {
  const { selected, link } = useSelectable(card.id);
  const restore = offerOf(card, "restore");
  return (
    <article
      className="archive-row"
      data-card-id={card.id}
      data-selected={selected}
      onContextMenu={(event) => openMenuAtPointer(card, event)}
    >
      <div className="archive-title">
        <Link {...link} className="card-link truncate" dir="auto">
          {card.title}
        </Link>
        <Marks card={card} />
        <span className="archive-detail truncate roomy-only">{card.detail}</span>
      </div>
      <span className="archive-project truncate">
        {[card.project_name, (card.mounted || card.team) && card.machine].filter(Boolean).join(" · ")}
      </span>
      <span className="card-branch roomy-only">
        {card.branch && <GitBranch />}
        <span className="truncate">{card.branch}</span>
      </span>
      <Age className="card-age" at={card.updated_at} />
      <div className="archive-actions">
        {restore && (
          <button type="button" className="button subtle" onClick={() => restore.run(card)}>
            <ArchiveRestore />
            Restore
          </button>
        )}
        <MenuButton card={card} />
      </div>
    </article>
  );
});

import { Columns3, FolderSearch, SearchX } from "lucide-react";
import { isFiltered, NO_FILTERS } from "../filters/match";
import { counted } from "../format/numbers";
import { boardStatus, cards } from "../live/cards";
import { Link } from "../navigation/Link";
import { route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { NewTaskButton } from "../task/NewTaskButton";
import { isHub } from "../team/hub";
import { CopyButton } from "../ui/CopyButton";
import { Placeholder } from "../ui/Placeholder";

export function EmptyBoard() {
  const { sources = [], archived = 0 } = useStore(boardStatus) ?? {};
  const hasHidden = useStore(cards, (all) => all.size > 0);
  const filtered = useStore(route, isFiltered);

  if (filtered) {
    return (
      <Placeholder icon={SearchX} title="No cards match">
        <p>Nothing on the board passes these filters.</p>
        <div className="placeholder-actions">
          <Link className="button" to={NO_FILTERS}>
            Clear filters
          </Link>
          {archived > 0 && (
            <Link className="button" to={{ page: "archive" }}>
              Search the archive
            </Link>
          )}
        </div>
      </Placeholder>
    );
  }
  if (sources.some((source) => source.state === "scanning")) {
    return (
      <Placeholder icon={FolderSearch} title="Reading your sessions">
        <p>The newest come first.</p>
      </Placeholder>
    );
  }
  if (isHub) {
    return (
      <Placeholder icon={Columns3} title={sources.length > 0 ? "All quiet" : "No machine has joined yet"}>
        <p>Each Claude Code session on the team's machines becomes a card here, and moves by itself.</p>
        <Link className="button" to={{ page: "settings", section: "machines" }}>
          {sources.length > 0 ? "See the machines" : "Add a machine"}
        </Link>
      </Placeholder>
    );
  }
  const missing = sources.find((source) => source.state === "missing" && !source.mounted);
  return (
    <Placeholder icon={Columns3} title={archived > 0 || hasHidden ? "All quiet" : "No sessions yet"}>
      <p>Each Claude Code session becomes a card here, and moves by itself.</p>
      <NewTaskButton />
      <div className="next-steps">
        <NextStep command="claude" purpose="Or start a session in any project" />
        <NextStep command="andon demo" purpose="Or try a sample board" />
      </div>
      {missing && (
        <p className="empty-note">
          Claude Code has no files in <code>{missing.dir}</code>. If it keeps them elsewhere, set{" "}
          <code>CLAUDE_CONFIG_DIR</code> and start andon again.
        </p>
      )}
      {archived > 0 && (
        <Link className="button" to={{ page: "archive" }}>
          See {counted(archived, "archived card")}
        </Link>
      )}
    </Placeholder>
  );
}

function NextStep({ command, purpose }: { command: string; purpose: string }) {
  return (
    <div className="next-step">
      <span>{purpose}</span>
      <code>{command}</code>
      <CopyButton text={command} label={`Copy “${command}”`} />
    </div>
  );
}

import "./conversation.css";
import "./tools.css";
import { MessagesSquare } from "lucide-react";
import { useCallback, useEffect, useMemo, useState } from "react";
import { api } from "../api/client";
import type { Card, Subagent } from "../api/types";
import { useResource } from "../api/use-resource";
import { connection } from "../live/socket";
import { navigate, route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { isHub } from "../team/hub";
import { Failed, Loading, Placeholder } from "../ui/Placeholder";
import { FoundBar, LostBar } from "./FoundBar";
import { createFeed, type Source } from "./feed";
import { SubagentBar } from "./SubagentBar";
import { Transcript } from "./Transcript";
import { CheckpointBar, TurnControls } from "./TurnControls";
import { useMatches } from "./use-matches";

const NO_SUBAGENTS: Subagent[] = [];
/** On a hub, the reader is seldom the one who wrote it. */
const PROMPTER = isHub ? "Prompt" : "You";

export function ConversationTab({ card }: { card: Card }) {
  const agent = useStore(route, (now) => now.agent);
  const at = useStore(route, (now) => now.at);
  const load = useCallback(() => api.subagents(card.id), [card.id]);
  const subagents = useResource(load, card.seq).data ?? NO_SUBAGENTS;
  return (
    <>
      {(agent || subagents.length > 0) && <SubagentBar agent={agent} subagents={subagents} />}
      {!agent && <CheckpointBar card={card} />}
      {card.operation === "rewinding" ? (
        <Loading />
      ) : (
        <Conversation
          key={agent || card.session_ids.at(-1)}
          at={at || undefined}
          card={card}
          agent={agent || undefined}
          subagents={subagents}
        />
      )}
    </>
  );
}

interface Props {
  card: Card;
  agent?: string;
  /** The id of the entry to open at. */
  at?: string;
  subagents: Subagent[];
}

function Conversation({ card, agent, at, subagents }: Props) {
  const [source] = useState<Source>({
    page: (cursor) => api.conversation(card.id, { ...cursor, agent }),
    entry: (id) => api.entry(card.id, id, agent),
  });
  const feed = useMemo(() => createFeed(source, at), [source, at]);
  const online = useStore(connection, (state) => state !== "lost");
  // biome-ignore lint/correctness/useExhaustiveDependencies: a changed card or a healed link may bring entries
  useEffect(feed.follow, [feed, card.seq, online]);

  const { pages, before, failure, found, generation } = useStore(feed.state);
  // A checkpoint sets a session's subagents aside with it. The main conversation then says that the entry is gone.
  const isAgentGone = Boolean(agent && at) && failure?.status === 404;
  useEffect(() => {
    if (isAgentGone) navigate({ agent: "", at }, "replace");
  }, [isAgentGone, at]);

  const entry = found === "gone" ? undefined : found;
  const matches = useMatches(source, found === "gone" ? undefined : at, entry !== undefined);

  function messages() {
    if (pages.length === 0) {
      return failure ? (
        <Failed title="The conversation did not load" failure={failure} retry={feed.follow} />
      ) : (
        <Loading />
      );
    }
    if (before === null && pages.every((page) => page.length === 0)) {
      return (
        <Placeholder icon={MessagesSquare} title="No conversation to show">
          <p>Claude Code has written no messages here that andon can read.</p>
          {!agent && card.first_prompt && <p className="prompt first-prompt">{card.first_prompt}</p>}
        </Placeholder>
      );
    }
    return (
      <Transcript
        key={`${at} ${generation}`}
        feed={feed}
        found={entry}
        folder={card.worktree ?? card.project}
        subagents={subagents}
        author={agent ? "Task" : PROMPTER}
        working={!agent && card.column === "in_progress"}
        turnEnd={agent ? undefined : (next) => <TurnControls card={card} next={next} />}
      />
    );
  }

  return (
    <>
      {found === "gone" && <LostBar />}
      {/* It stays while the next match loads, so that its buttons keep their place and the focus. */}
      {at && (entry || matches) && <FoundBar card={card} at={at} entry={entry} matches={matches} />}
      {messages()}
    </>
  );
}

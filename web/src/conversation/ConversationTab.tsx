import "./conversation.css";
import "./tools.css";
import * as Menu from "@radix-ui/react-dropdown-menu";
import { ArrowLeft, Bot, ChevronDown, MessagesSquare } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { api } from "../api/client";
import type { Card, Subagent } from "../api/types";
import { useResource } from "../api/use-resource";
import { counted } from "../format/numbers";
import { connection } from "../live/socket";
import { Link } from "../navigation/Link";
import { navigate, route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { Failed, Loading, Placeholder } from "../ui/Placeholder";
import { FoundBar, LostBar } from "./FoundBar";
import { createFeed } from "./feed";
import { Transcript } from "./Transcript";
import { CheckpointBar, TurnControls } from "./TurnControls";

const NO_SUBAGENTS: Subagent[] = [];

const nameOf = (subagent: Subagent) => subagent.description ?? subagent.agent_type ?? subagent.id;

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
          key={`${agent || card.session_ids.at(-1)} ${at}`}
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
  const [feed] = useState(() =>
    createFeed(
      {
        page: (cursor) => api.conversation(card.id, { ...cursor, agent }),
        entry: (id) => api.entry(card.id, id, agent),
      },
      at,
    ),
  );
  const online = useStore(connection, (state) => state !== "lost");
  // biome-ignore lint/correctness/useExhaustiveDependencies: a changed card or a healed link may bring entries
  useEffect(feed.follow, [feed, card.seq, online]);

  const { pages, before, failure, found, generation } = useStore(feed.state);
  // A checkpoint sets a session's subagents aside with it. The main conversation then says that the entry is gone.
  const isAgentGone = Boolean(agent && at) && failure?.status === 404;
  useEffect(() => {
    if (isAgentGone) navigate({ agent: "", at }, "replace");
  }, [isAgentGone, at]);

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
    <>
      {found && (found === "gone" ? <LostBar /> : <FoundBar card={card} entry={found} />)}
      <Transcript
        key={generation}
        feed={feed}
        found={found === "gone" ? undefined : found}
        folder={card.worktree ?? card.project}
        subagents={subagents}
        author={agent ? "Task" : "You"}
        working={!agent && card.column === "in_progress"}
        turnEnd={agent ? undefined : (next) => <TurnControls card={card} next={next} />}
      />
    </>
  );
}

function SubagentBar({ agent, subagents }: { agent: string; subagents: Subagent[] }) {
  const shown = subagents.find(({ id }) => id === agent);
  return (
    <div className="subagent-bar reading-width">
      {agent && (
        <Link className="button subtle" to={{ agent: "" }}>
          <ArrowLeft />
          Main conversation
        </Link>
      )}
      <Menu.Root modal={false}>
        <Menu.Trigger className="button subtle subagent-choice">
          <Bot />
          <span className="truncate">{shown ? nameOf(shown) : counted(subagents.length, "subagent")}</span>
          <ChevronDown />
        </Menu.Trigger>
        <Menu.Portal>
          <Menu.Content className="menu" align="start" sideOffset={4} collisionPadding={8}>
            {subagents.map((subagent) => (
              <Menu.Item key={subagent.id} className="menu-item" onSelect={() => navigate({ agent: subagent.id })}>
                <span className="truncate">{nameOf(subagent)}</span>
                <span className="menu-end quiet">{subagent.agent_type}</span>
              </Menu.Item>
            ))}
          </Menu.Content>
        </Menu.Portal>
      </Menu.Root>
    </div>
  );
}

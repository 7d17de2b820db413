import * as Menu from "@radix-ui/react-dropdown-menu";
import { ArrowLeft, Bot, ChevronDown } from "lucide-react";
import type { Subagent } from "../api/types";
import { counted } from "../format/numbers";
import { Link } from "../navigation/Link";
import { navigate } from "../navigation/navigate";

const nameOf = (subagent: Subagent) => subagent.description ?? subagent.agent_type ?? subagent.id;

export function SubagentBar({ agent, subagents }: { agent: string; subagents: Subagent[] }) {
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

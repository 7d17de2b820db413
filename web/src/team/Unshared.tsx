import { EyeOff, ServerOff } from "lucide-react";
import type { Card, Schemas } from "../api/types";
import type { Tab } from "../navigation/route";
import { Hint } from "../ui/Hint";
import { Placeholder } from "../ui/Placeholder";
import { isSharedTask } from "./hub";

const UNSTARTED = { message: "Not started yet", hint: "Start it on a machine first." };

/** Why the hub cannot show that tab of a card. */
export function whyUnshared(card: Card, tab: Tab): Schemas["Warning"] | null {
  if (!card.team || tab === "timeline" || tab === "comments") return null;
  if (isSharedTask(card)) return tab === "conversation" ? null : UNSTARTED;
  return tab === "terminal" ? card.team.no_terminals : card.team.no_content;
}

export function Unshared({ card, why }: { card: Card; why: Schemas["Warning"] }) {
  return (
    <Placeholder icon={card.team?.offline_since ? ServerOff : EyeOff} title={why.message}>
      <p>
        <Hint text={why.hint} />
      </p>
    </Placeholder>
  );
}

import "./team.css";
import { Eye, Plus, Users } from "lucide-react";
import { type SyntheticEvent, useEffect, useState } from "react";
import type { Schemas } from "../api/types";
import { useResource } from "../api/use-resource";
import { closeOverlay, overlay } from "../app/overlay";
import { StatusIcon } from "../card/StatusIcon";
import { counted } from "../format/numbers";
import { Checking, ChoiceSetting, Refusal, Section, SwitchSetting, TextSetting } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { useStored } from "../settings/use-stored";
import { Hint } from "../ui/Hint";
import { Modal } from "../ui/Modal";
import { Item, Removal, showSecret } from "./parts";
import { requests } from "./requests";

const RECHECK_MS = 1_000;
const MOST_SHOWN = 100;

const listIn = (text: string, separator: RegExp) =>
  text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);

/** A machine's own side of a hub. */
export function SharingSection() {
  const { data: status, failure, refresh, set } = useStored(requests.tie);
  const hub = status?.hub;
  const isSettling = hub && !hub.is_current;
  useEffect(() => {
    const timer = isSettling ? setInterval(refresh, RECHECK_MS) : undefined;
    return () => clearInterval(timer);
  }, [isSettling, refresh]);
  const change = (fields: Schemas["SharingChange"]) => requests.changeSharing(fields).then(set);
  const state = hub?.problem ? (
    <Hint text={`${hub.problem.message}. ${hub.problem.hint}`} />
  ) : isSettling ? (
    "Connecting…"
  ) : (
    "Up to date"
  );
  return (
    <Section title="Team" about="Show this machine's cards on a team's hub. You decide here what it gets.">
      {!status && <Checking failure={failure} />}
      {status && !hub && <Join joined={set} />}
      {hub && (
        <>
          <Item icon={Users} title={`${hub.machine} on ${new URL(hub.url).host}`} about={state}>
            <button
              type="button"
              className="button subtle"
              onClick={() => overlay.set({ kind: "dialog", element: <Shared /> })}
            >
              <Eye />
              What it gets
            </button>
            <Removal
              verb="Leave"
              name="the hub"
              consequence="It keeps only the status of past cards. Nothing changes here."
              run={() => requests.leave().then(set)}
            />
          </Item>
          <ChoiceSetting
            label="The team sees"
            about="Status has no prompt, command or reply. Content adds conversations, diffs and search."
            value={hub.sharing.share}
            choices={[
              ["status", "Status"],
              ["content", "Content"],
            ]}
            save={(share) => change({ share: share as Schemas["Share"] })}
          />
          <SwitchSetting
            label="Control"
            about="You and the admins can answer asks, send prompts and start cards from the hub. The team then sees each open ask in full."
            value={hub.sharing.control}
            save={(control) => change({ control })}
          />
          {hub.sharing.control && (
            <>
              <TextSetting
                label="Also controlled by"
                about="Members' names, or everyone."
                placeholder="Nobody else"
                value={hub.sharing.allow.join(", ")}
                save={(text) => change({ allow: listIn(text, /[\s,]/) })}
              />
              <SwitchSetting
                label="Terminals"
                about="The same people get a shell on this machine."
                value={hub.sharing.terminals}
                save={(terminals) => change({ terminals })}
              />
            </>
          )}
          <TextSetting
            label="Left out"
            about="One folder a line. Hidden projects are left out too."
            placeholder="~/private"
            code
            lines
            value={hub.exclude.join("\n")}
            save={(text) => change({ exclude: listIn(text, /\n/) })}
          />
        </>
      )}
    </Section>
  );
}

function Join({ joined }: { joined(status: Schemas["HubStatus"]): void }) {
  const [url, setUrl] = useState("");
  const saving = useSaving("Not joined");
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    void saving.attempt(async () => {
      const status = await requests.join({ url: url.replace(/^\s*andon join/, "") });
      joined(status);
      if (status.sign_in_url)
        showSecret("Joined", "Open this within a day to set your password there.", status.sign_in_url);
    });
  }
  return (
    <form className="settings-entry" onSubmit={submit}>
      <Plus />
      <input
        aria-label="Invitation"
        placeholder="Paste an invitation"
        spellCheck={false}
        value={url}
        onChange={({ target }) => setUrl(target.value)}
      />
      {url.trim() && (
        <button type="submit" className="button">
          Join and share status
        </button>
      )}
      <Refusal failure={saving.failure} />
    </form>
  );
}

function Shared() {
  const { data: cards, failure } = useResource(requests.sharedCards, 0);
  return (
    <Modal title={cards ? `The hub gets ${counted(cards.length, "card")}` : "What the hub gets"} onClose={closeOverlay}>
      <div className="modal-form">
        <Refusal failure={failure} />
        <div className="shared-cards">
          {cards?.slice(0, MOST_SHOWN).map((card) => (
            <details key={card.id}>
              <summary>
                <StatusIcon card={card} />
                <span className="truncate" dir="auto">
                  {card.title}
                </span>
              </summary>
              <pre>{JSON.stringify(card, null, 2)}</pre>
            </details>
          ))}
        </div>
        <div className="modal-actions">
          <span className="quiet">
            <Hint text="`andon share --cards --json` prints them all." />
          </span>
          <button type="button" className="button" onClick={closeOverlay}>
            Close
          </button>
        </div>
      </div>
    </Modal>
  );
}

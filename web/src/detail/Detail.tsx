import * as Tabs from "@radix-ui/react-tabs";
import { Info, SlidersHorizontal } from "lucide-react";
import { type MouseEvent, useEffect, useRef, useState } from "react";
import type { Card } from "../api/types";
import { foldedAsk } from "../asks/controls";
import { OpenAsks, WhyNotHere } from "../asks/WholeAsk";
import { Chips } from "../card/Chips";
import { editCard } from "../card/edit";
import { Goal, Now } from "../card/Now";
import { RemoteTrouble } from "../card/Remote";
import { ConversationTab } from "../conversation/ConversationTab";
import { isPresent } from "../live/presence";
import { navigate, route } from "../navigation/navigate";
import { TAB_NAMES, TABS, type Tab } from "../navigation/route";
import { Composer } from "../prompts/Composer";
import { isUnstarted } from "../prompts/forecast";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { TaskView } from "../task/TaskView";
import { isHub } from "../team/hub";
import { Unshared, whyUnshared } from "../team/Unshared";
import { openTerminal } from "../terminal/choice";
import { Timeline } from "../timeline/Timeline";
import { Age } from "../ui/Age";
import { Boundary } from "../ui/Boundary";
import { lazy } from "../ui/lazy";
import { Loading } from "../ui/Placeholder";
import { DetailBar } from "./DetailBar";
import { Properties } from "./Properties";

const TerminalTab = lazy(async () => (await import("../terminal/TerminalTab")).TerminalTab, <Loading />);
const ChangesTab = lazy(async () => (await import("../changes/ChangesTab")).ChangesTab, <Loading />);
const PullRequestTab = lazy(async () => (await import("../github/PullRequestTab")).PullRequestTab, <Loading />);
const Comments = lazy(async () => (await import("../team/Comments")).Comments, <Loading />);

const VIEWS = {
  terminal: TerminalTab,
  changes: ChangesTab,
  "pull-request": PullRequestTab,
  timeline: Timeline,
  comments: Comments,
};

/** For a phone. A hub has one more tab to fit in. */
const SHORT_NAMES: Partial<Record<Tab, string>> = { "pull-request": "PR", ...(isHub && { conversation: "Chat" }) };

const LEAST_ROOM = 150;

/** A card is read once a person sees it: not on a screen that nobody attends. */
function useMarkRead(card: Card) {
  const present = useStore(isPresent);
  // A refusal makes the card unread again, which must not start another try.
  const tried = useRef<number | null>(null);
  useEffect(() => {
    if (!present || !card.unread || !card.actions.includes("mark_read") || tried.current === card.seq) return;
    tried.current = card.seq;
    void editCard(card, { type: "mark_read" });
  }, [card, present]);
}

export function Detail({ card }: { card: Card }) {
  const tab = useStore(route, (now) => now.tab);
  const [propertiesOpen, setPropertiesOpen] = useState(false);
  const inSubagent = useStore(route, (now) => now.agent !== "");
  const showsTask = isUnstarted(card) || (card.task !== null && card.operation === "starting" && !card.forked_from);
  const phone = useStore(isPhone);
  const asks = card.asks.length > 0;
  function insteadOf(view: Tab) {
    const why = whyUnshared(card, view);
    return why && <Unshared card={card} why={why} />;
  }
  useMarkRead(card);

  function onTabClick(value: string, { currentTarget }: MouseEvent) {
    // On a phone, a long ask leaves a tab no room.
    const room = innerHeight - currentTarget.getBoundingClientRect().bottom;
    if (card.asks[0] && room < LEAST_ROOM) foldedAsk.set(card.asks[0].id);
    if (value === "terminal") openTerminal(card);
  }

  return (
    <>
      <DetailBar card={card} />
      <Tabs.Root
        className="detail-body"
        data-properties-open={propertiesOpen}
        data-tab={tab}
        data-asks={asks}
        value={tab}
        onValueChange={(next) => navigate({ tab: next as Tab }, "replace")}
      >
        <div className="detail-head">
          <h2 dir="auto" title={card.title}>
            {card.title}
          </h2>
          <p className="detail-evidence">
            <span>{card.evidence.text}</span> <Age at={card.evidence.at} long />
          </p>
          {card.caveat && (
            <p className="card-caveat">
              <Info />
              <span>{card.caveat}</span>
            </p>
          )}
          <RemoteTrouble card={card} />
          {!asks && <Now card={card} />}
          <WhyNotHere card={card} />
          <Goal card={card} />
          <Chips card={card} />
        </div>
        {asks && <OpenAsks card={card} />}
        <div className="detail-tabs">
          <Tabs.List aria-label="Views of this card">
            {TABS.map((value) => (
              // A press shows the tab, and then takes the focus. The click that ends it hands that to the terminal.
              <Tabs.Trigger
                key={value}
                value={value}
                aria-label={TAB_NAMES[value]}
                onClick={(event) => onTabClick(value, event)}
              >
                <span>{(phone && SHORT_NAMES[value]) || TAB_NAMES[value]}</span>
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <button
            type="button"
            className="button subtle properties-toggle"
            aria-label="Properties"
            aria-expanded={propertiesOpen}
            onClick={() => setPropertiesOpen(!propertiesOpen)}
          >
            <SlidersHorizontal />
            <span className="wide-only">Properties</span>
          </button>
        </div>
        <Properties card={card} />
        <Tabs.Content className="detail-view" value="conversation" tabIndex={-1}>
          {insteadOf("conversation") ?? (showsTask ? <TaskView card={card} /> : <ConversationTab card={card} />)}
          {!inSubagent && <Composer card={card} />}
        </Tabs.Content>
        {Object.entries(VIEWS)
          .filter(([value]) => TABS.includes(value as Tab))
          .map(([value, View]) => (
            <Tabs.Content key={value} className="detail-view" value={value} tabIndex={-1}>
              <Boundary>{insteadOf(value as Tab) ?? <View card={card} />}</Boundary>
            </Tabs.Content>
          ))}
      </Tabs.Root>
    </>
  );
}

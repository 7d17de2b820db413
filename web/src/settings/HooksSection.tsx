import { CircleCheck, CircleDashed, TriangleAlert } from "lucide-react";
import { overlay } from "../app/overlay";
import { Age } from "../ui/Age";
import { HooksDialog } from "./HooksDialog";
import { Checking, Refusal, Section } from "./Rows";
import { type Hooks, requests } from "./requests";
import { useSaving } from "./use-saving";
import { useStored } from "./use-stored";

const STATES = {
  installed: { icon: CircleCheck, title: "Installed", tone: undefined },
  absent: { icon: CircleDashed, title: "Not installed", tone: "neutral" },
  outdated: { icon: TriangleAlert, title: "Out of date", tone: "attention" },
  unreadable: { icon: TriangleAlert, title: "Cannot be installed", tone: "wrong" },
};

export function HooksSection() {
  const { data: hooks, failure, set } = useStored(requests.hooks);
  const saving = useSaving();
  const about = "Answer permissions, questions and plans from the board, and see at once what runs. Gates need them.";
  if (!hooks) {
    return (
      <Section title="Hooks" about={about}>
        <Checking failure={failure} />
      </Section>
    );
  }
  const { state, problem } = hooks;
  const { icon: Icon, title, tone } = STATES[state];
  const review = () => overlay.set({ kind: "dialog", element: <HooksDialog installed={set} /> });
  const remove = () => saving.attempt(() => requests.uninstallHooks().then(set));
  return (
    <Section title="Hooks" about={about}>
      <div className="setting-notice">
        <Icon data-tone={tone} />
        <div className="setting-words">
          <strong>{title}</strong>
          <Detail hooks={hooks} />
          <Refusal failure={saving.failure ?? problem} />
        </div>
        {(state === "installed" || state === "outdated") && (
          <button type="button" className="button" disabled={saving.stage === "busy"} onClick={remove}>
            Remove
          </button>
        )}
        {(state === "absent" || state === "outdated") && (
          <button type="button" className="button primary" onClick={review}>
            {state === "absent" ? "Install…" : "Update…"}
          </button>
        )}
      </div>
    </Section>
  );
}

function Detail({ hooks: { state, file, events, last_event_at: last } }: { hooks: Hooks }) {
  if (state === "unreadable") return null;
  if (state === "absent") return <p>You see the exact change before it is made.</p>;
  if (state === "outdated")
    return <p>They were written for another copy of andon, or another version of Claude Code.</p>;
  return (
    <p>
      {events.length} events in <code>{file}</code>.{" "}
      {last ? (
        <>
          The last came <Age at={last} long />.
        </>
      ) : (
        "None has come yet."
      )}
    </p>
  );
}

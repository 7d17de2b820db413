import {
  ArrowRight,
  Bot,
  ClipboardList,
  FilePen,
  FilePlus,
  FileText,
  Globe,
  Layers,
  ListChecks,
  LoaderCircle,
  type LucideIcon,
  MessageCircleQuestionMark,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { memo, use, useMemo } from "react";
import type { Entry } from "../api/types";
import { counted } from "../format/numbers";
import { relativeTo } from "../format/paths";
import { Link } from "../navigation/Link";
import { route } from "../navigation/navigate";
import { useStore } from "../state/store";
import { ConversationContext } from "./context";
import { Fold } from "./Fold";
import { outcomeOf, type Run, tally } from "./rows";
import { ShowAll } from "./ShowAll";
import { EditSize, ToolInputView } from "./ToolInputView";
import { fieldsInOneLine, hiddenMatches, readToolInput, type ToolInput } from "./tool-input";

const ICONS: [RegExp, LucideIcon][] = [
  [/^Bash/, SquareTerminal],
  [/^Read$/, FileText],
  [/Edit$/, FilePen],
  [/^Write$/, FilePlus],
  [/^Web/, Globe],
  [/^(Grep|Glob|LS|ToolSearch)$/, Search],
  [/^(Agent|Task)$/, Bot],
  [/^(Todo|Task)/, ListChecks],
  [/^AskUserQuestion$/, MessageCircleQuestionMark],
  [/PlanMode$/, ClipboardList],
];

export function RunView({ run, open }: { run: Run; open: boolean }) {
  const calls = run.steps.filter((step) => step.type === "call");
  const failed = calls.filter((call) => outcomeOf(call.result) === "failed").length;
  const note = failed > 0 && <span data-tone="wrong">{failed} failed</span>;
  return (
    <Fold
      rowKey={run.key}
      open={open}
      icon={Layers}
      name={counted(calls.length, "tool call")}
      summary={tally(calls)}
      note={note}
    />
  );
}

interface CallProps {
  rowKey: string;
  entry: Entry;
  result?: Entry;
  open: boolean;
  running: boolean;
}

export const CallView = memo(function CallView({ rowKey, entry, result, open, running }: CallProps) {
  const { folder, subagents, found } = use(ConversationContext);
  const name = entry.tool?.name ?? "Tool";
  const input = useMemo(() => readToolInput(name, entry.text), [name, entry.text]);
  // A result may name a subagent whose file is gone.
  const agent = subagents.find(
    ({ id, tool_use_id }) => id === result?.tool?.agent_id || tool_use_id === entry.tool?.id,
  )?.id;

  const note = (
    <>
      {input.view === "edits" && <EditSize edits={input.edits} />}
      {outcomeOf(result) === "failed" && <span data-tone="wrong">Failed</span>}
      {outcomeOf(result) === "stopped" && <span>Stopped</span>}
      {!result && running && <LoaderCircle className="spin" data-tone="working" role="img" aria-label="Running" />}
    </>
  );
  const subagentLink = agent && (
    <Link className="button subtle" to={{ agent }}>
      Open subagent
      <ArrowRight />
    </Link>
  );
  return (
    <Fold
      rowKey={rowKey}
      open={open}
      icon={ICONS.find(([pattern]) => pattern.test(name))?.[1] ?? Wrench}
      name={name}
      summary={relativeTo(folder, entry.tool?.summary || fieldsInOneLine(input))}
      note={note}
      beside={subagentLink}
    >
      {entry.id === found?.id && <HiddenMatches view={input} json={entry.text} />}
      <ToolInputView input={input} />
      {/* JSON that was cut cannot be read as an edit or a command. */}
      <ShowAll entry={entry} atOnce />
      {result && <Output entry={result} />}
    </Fold>
  );
});

function HiddenMatches({ view, json }: { view: ToolInput; json: string }) {
  const words = useStore(route, (now) => now.words);
  return <ToolInputView input={hiddenMatches(view, json, words)} />;
}

export function Output({ entry }: { entry: Entry }) {
  return (
    <div className="output" data-failed={outcomeOf(entry) === "failed"}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <pre tabIndex={0}>{entry.text.trimEnd() || "No output"}</pre>
      <ShowAll entry={entry} />
    </div>
  );
}

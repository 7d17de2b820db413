import { Brain, CircleAlert, CornerDownRight, FoldVertical, Info, SquareSlash } from "lucide-react";
import { memo, use } from "react";
import type { Entry } from "../api/types";
import { fullTime, timeOfDay } from "../format/time";
import { Markdown } from "../markdown/Markdown";
import { ConversationContext } from "./context";
import { Fold } from "./Fold";
import { PromptText } from "./PromptText";
import { ShowAll } from "./ShowAll";
import { Output } from "./ToolCall";

const firstLine = (text: string) => text.trimStart().slice(0, 200).split("\n", 1)[0];

/** Any entry but a tool call. */
export const EntryView = memo(function EntryView({
  rowKey,
  entry,
  open,
}: {
  rowKey: string;
  entry: Entry;
  open: boolean;
}) {
  const { author } = use(ConversationContext);
  const { kind, text, at } = entry;
  const rest = <ShowAll entry={entry} />;
  switch (kind) {
    case "prompt":
      return (
        <div className="prompt">
          <p className="prompt-head">
            <strong>{author}</strong>
            {at && (
              <time dateTime={at} title={fullTime(at)}>
                {timeOfDay(at)}
              </time>
            )}
          </p>
          <PromptText prompt={text} />
          {rest}
        </div>
      );
    case "reply":
      return (
        <div className="reply">
          <Markdown text={text} />
          {rest}
        </div>
      );
    case "thinking":
    case "compaction": {
      const look =
        kind === "thinking"
          ? { icon: Brain, name: "Thinking", summary: firstLine(text) }
          : { icon: FoldVertical, name: "Compacted", summary: "A summary replaced the earlier messages" };
      return (
        <Fold rowKey={rowKey} open={open} {...look}>
          <div className="aside-text">
            <Markdown text={text} />
            {rest}
          </div>
        </Fold>
      );
    }
    case "command_output":
    case "tool_result":
      return (
        <Fold rowKey={rowKey} open={open} icon={CornerDownRight} name="Output" summary={firstLine(text)}>
          <Output entry={entry} />
        </Fold>
      );
    default: {
      const Icon = kind === "command" ? SquareSlash : kind === "error" ? CircleAlert : Info;
      return (
        <div className="remark" data-kind={kind}>
          <Icon />
          <div>
            <p dir="auto">{text}</p>
            {rest}
          </div>
        </div>
      );
    }
  }
});

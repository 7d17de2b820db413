import { ChevronDown, ChevronRight, FoldVertical, UnfoldVertical } from "lucide-react";
import { counted } from "../format/numbers";
import type { Store } from "../state/store";
import { CopyButton } from "../ui/CopyButton";
import { IconButton } from "../ui/IconButton";
import { Code, spelledOut } from "./Code";
import { Comment } from "./Comment";
import type { Draft } from "./comments";
import { Counts, FileName } from "./FileName";
import { type ChangedFile, type Line, numberOf } from "./lines";
import type { Row } from "./rows";
import { USUAL_CONTEXT, WHOLE_FILE } from "./use-changes";

export interface Controls {
  draft: Store<Draft>;
  isClosed(file: ChangedFile): boolean;
  toggle(file: ChangedFile): void;
  contextOf(file: ChangedFile): number;
  expand(file: ChangedFile, context: number): void;
  /** With `stretches`, the comment that was opened last is made to reach this line. */
  comment(file: ChangedFile, line: Line, stretches: boolean): void;
  isInRange(file: ChangedFile, line: Line): boolean;
}

const MODES: Record<string, string> = { "100755": "executable", "120000": "link", "160000": "submodule" };
const SIGNS = { same: "", added: "+", removed: "−" };

export function RowView({ row, controls }: { row: Row; controls: Controls }) {
  switch (row.kind) {
    case "file":
      return <FileHead file={row.file} controls={controls} />;
    case "note":
      return <Note file={row.file} controls={controls} />;
    case "hunk":
      return (
        <button
          type="button"
          className="diff-hunk"
          aria-label="Show the whole file"
          onClick={() => controls.expand(row.file, WHOLE_FILE)}
        >
          <UnfoldVertical />
          <code className="truncate">{spelledOut(row.hunk.heading)}</code>
        </button>
      );
    case "line":
      return <Side {...row} key={row.key} numbers={["old", "new"]} controls={controls} />;
    case "pair":
      return (
        <div className="diff-pair">
          <Side file={row.file} line={row.left} numbers={["old"]} controls={controls} />
          <Side file={row.file} line={row.right} numbers={["new"]} controls={controls} />
        </div>
      );
    case "comment":
      return <Comment row={row} draft={controls.draft} />;
  }
}

interface FileProps {
  file: ChangedFile;
  controls: Controls;
}

function Side({ file, line, numbers, controls }: FileProps & { line?: Line; numbers: ("old" | "new")[] }) {
  if (!line) return <div className="diff-line" data-kind="none" />;
  return (
    <div className="diff-line" data-kind={line.kind} data-in-range={controls.isInRange(file, line) || undefined}>
      <button
        type="button"
        className="diff-gutter"
        aria-label={`Comment on ${line.kind === "same" ? "" : `${line.kind} `}line ${numberOf(line)}`}
        data-sign={SIGNS[line.kind]}
        onClick={({ shiftKey }) => controls.comment(file, line, shiftKey)}
      >
        {numbers.map((side) => (
          <span key={side} data-number={line[side]} />
        ))}
      </button>
      <Code line={line} path={file.path} />
    </div>
  );
}

function modeOf({ old_mode: before, mode }: ChangedFile): string | undefined {
  if (before && mode && before !== mode) return `${MODES[before] ?? "plain file"} → ${MODES[mode] ?? "plain file"}`;
  return before === "100755" ? undefined : MODES[mode ?? before ?? ""];
}

export function FileHead({ file, controls }: FileProps) {
  const [closed, mode] = [controls.isClosed(file), modeOf(file)];
  return (
    <div className="diff-head">
      <button type="button" className="diff-toggle" aria-expanded={!closed} onClick={() => controls.toggle(file)}>
        {closed ? <ChevronRight /> : <ChevronDown />}
        <FileName file={file} />
        {file.old_path && <span className="quiet truncate diff-origin">from {spelledOut(file.old_path)}</span>}
        {mode && <span className="chip">{mode}</span>}
      </button>
      {controls.contextOf(file) === WHOLE_FILE && (
        <IconButton
          icon={FoldVertical}
          label="Show only the changes"
          onClick={() => controls.expand(file, USUAL_CONTEXT)}
        />
      )}
      <CopyButton text={file.path} label="Copy the path" />
      <Counts {...file} />
    </div>
  );
}

function Note({ file, controls }: FileProps) {
  if (file.folded === "large") {
    return (
      <p className="diff-note">
        It is folded to keep the page quick.
        <button type="button" className="button" onClick={() => controls.expand(file, USUAL_CONTEXT)}>
          Show {counted(file.added + file.removed, "changed line")}
        </button>
      </p>
    );
  }
  const unfolded = file.mode && file.old_mode ? "No line has changed." : "An empty file.";
  const notes = { binary: "A binary file.", too_large: "It is too large to show." };
  return <p className="diff-note">{file.folded ? notes[file.folded] : unfolded}</p>;
}

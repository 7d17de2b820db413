import "./changes.css";
import { CircleAlert, Columns2, FileCheck, FileDiff, ListTree, Rows2 } from "lucide-react";
import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import { newUuid } from "../api/client";
import type { Card } from "../api/types";
import { counted } from "../format/numbers";
import { highlighter } from "../markdown/highlighter";
import { isPhone } from "../state/environment";
import { savedStore } from "../state/saved";
import { useStore } from "../state/store";
import { Hint } from "../ui/Hint";
import { IconButton } from "../ui/IconButton";
import { Failed, Loading, Placeholder } from "../ui/Placeholder";
import { commentToFocus } from "./Comment";
import {
  type Anchor,
  anchorAt,
  belongsTo,
  change,
  covers,
  draftOf,
  forget,
  lineOf,
  replace,
  stretched,
} from "./comments";
import { DiffList } from "./DiffList";
import { FileList } from "./FileList";
import { Counts } from "./FileName";
import type { ChangedFile, Line } from "./lines";
import { ReviewBar } from "./ReviewBar";
import { type Row, rowsOf } from "./rows";
import { type Changes, useChanges } from "./use-changes";

const LOCK_FILE = /(\.lock|-lock\.(json|yaml)|(^|\/)go\.sum)$/;
const NO_FILES: ChangedFile[] = [];
const preference = savedStore("changes", { split: false });

export function ChangesTab({ card }: { card: Card }) {
  if (card.actions.includes("show_changes")) return <Review card={card} />;
  const why = card.unavailable.find(({ action }) => action === "show_changes");
  return (
    <Placeholder icon={FileDiff} title={why?.message ?? "No changes yet"}>
      <p>
        <Hint text={why?.hint ?? "Once it is started, its diff shows here as Claude works."} />
      </p>
    </Placeholder>
  );
}

function against({ base, dir, branch }: Changes): string {
  const since = base.commit ? `since ${base.commit.slice(0, 7)}` : "since the repository began";
  return `${dir === null ? `on ${branch}, ` : ""}${base.branch ? `against ${base.branch}` : since}`;
}

function Review({ card }: { card: Card }) {
  const { changes, failure, refresh, expand, contextOf } = useChanges(card);
  const draft = draftOf(card.id);
  const anchors = useStore(draft, (now) => now.anchors);
  const phone = useStore(isPhone);
  const split = useStore(preference).split && !phone;
  const [toggled, setToggled] = useState<ReadonlyMap<string, { closed: boolean; version: string }>>(new Map());
  const [listing, setListing] = useState(false);
  const [current, setCurrent] = useState<string>();
  const [jump, setJump] = useState<(row: Row) => boolean>();
  useEffect(highlighter.load, []);

  const isClosed = useCallback(
    (file: ChangedFile) => {
      const choice = toggled.get(file.path);
      // A file that was closed as read opens again when it changes.
      return choice && (!choice.closed || choice.version === file.version) ? choice.closed : LOCK_FILE.test(file.path);
    },
    [toggled],
  );
  const files = changes?.files ?? NO_FILES;
  const rows = useMemo(() => rowsOf(files, anchors, { split, isClosed }), [files, anchors, split, isClosed]);
  const comments = useMemo(() => rows.filter((row) => row.kind === "comment"), [rows]);
  const touched = useRef<string>(undefined);
  if (!changes)
    return failure ? <Failed title="The changes cannot be shown" failure={failure} retry={refresh} /> : <Loading />;

  const setClosed = ({ path, version }: ChangedFile, closed: boolean) =>
    setToggled(new Map(toggled).set(path, { closed, version }));

  function showFile(file: ChangedFile) {
    setClosed(file, false);
    setListing(false);
    setJump(() => (row: Row) => row.file?.path === file.path);
  }
  function showComment(anchor: Anchor) {
    const file = files.find((other) => belongsTo(anchor, other));
    if (file) setClosed(file, false);
    setJump(() => (row: Row) => row.key === anchor.id);
  }
  function comment(file: ChangedFile, line: Line, stretches: boolean) {
    const last = comments.find((row) => row.key === touched.current && row.file === file);
    const longer = stretches && last?.line && stretched(last.anchor, last.line, line);
    if (longer) {
      replace(draft, longer);
      return commentToFocus.set(longer.id);
    }
    const known = anchors.find((anchor) => belongsTo(anchor, file) && lineOf(anchor, file) === line);
    const anchor = known ?? anchorAt(newUuid(), file.path, line);
    forget(
      draft,
      anchors.map(({ id }) => id).filter((id) => id !== anchor.id && !draft.get().texts[id]),
    );
    if (!known) change(draft, { anchors: [...draft.get().anchors, anchor] });
    touched.current = anchor.id;
    commentToFocus.set(anchor.id);
  }
  const controls = {
    draft,
    isClosed,
    contextOf,
    expand,
    comment,
    isInRange: (file: ChangedFile, line: Line) =>
      comments.some((row) => row.anchor.above && row.file === file && row.line && covers(row.anchor, row.line, line)),
    toggle: (file: ChangedFile) => setClosed(file, !isClosed(file)),
  };

  return (
    <div className="changes" data-listing={listing}>
      {files.length > 0 && (
        <div className="changes-bar">
          <IconButton
            className="changes-list-toggle"
            icon={ListTree}
            label="Files"
            aria-pressed={listing}
            onClick={() => setListing(!listing)}
          />
          <span className="changes-total">{counted(changes.size.files, "file")}</span>
          <Counts {...changes.size} />
          <span className="quiet truncate">{against(changes)}</span>
          <span className="changes-layouts wide-only">
            <IconButton
              icon={Rows2}
              label="Unified"
              aria-pressed={!split}
              onClick={() => preference.set({ split: false })}
            />
            <IconButton
              icon={Columns2}
              label="Split"
              aria-pressed={split}
              onClick={() => preference.set({ split: true })}
            />
          </span>
        </div>
      )}
      {(failure || files.length < changes.size.files) && (
        <p className="changes-warning" role="status">
          <CircleAlert />
          {failure
            ? `This may be out of date: ${failure.message}`
            : `Only the first ${counted(files.length, "file")} are listed.`}
        </p>
      )}
      {rows.length === 0 ? (
        <Placeholder icon={FileCheck} title="No changes">
          <p>Nothing differs {against(changes).replace("against", "from")}. Edits show here as they are made.</p>
        </Placeholder>
      ) : (
        <div className="changes-body">
          <FileList files={files} anchors={anchors} current={current} onChoose={showFile} />
          <DiffList rows={rows} controls={controls} jump={jump} onFileAtTop={setCurrent} />
        </div>
      )}
      <ReviewBar card={card} draft={draft} files={files} onShow={showComment} />
    </div>
  );
}

import "./history.css";
import { useEffect } from "react";
import type { Schemas } from "../api/types";
import { byteSize, counted } from "../format/numbers";
import { boardStatus } from "../live/cards";
import { Checking, Section, SwitchSetting, TextSetting } from "../settings/Rows";
import { useStored } from "../settings/use-stored";
import { useStore } from "../state/store";
import { requests } from "./requests";

const REFRESH_MS = 1000;

export function HistorySection() {
  const warnings = useStore(boardStatus, (status) => status?.warnings.length);
  const { data: history, failure, refresh, set } = useStored(requests.history, warnings);
  const change = (fields: Schemas["HistoryChange"]) => requests.change(fields).then(set);
  useEffect(() => {
    const isCopying = history && (history.pending > 0 || (history.missing > 0 && history.problems.length === 0));
    const timer = isCopying ? setTimeout(refresh, REFRESH_MS) : undefined;
    return () => clearTimeout(timer);
  }, [history, refresh]);

  return (
    <Section
      title="History"
      about="Claude Code deletes a transcript after 30 days. With a copy, you can still find, read and resume it."
    >
      {history ? (
        <>
          <SwitchSetting
            label="Keep copies"
            about="Turning this off removes the copies whose transcripts still exist, and keeps the rest."
            value={history.enabled}
            save={(enabled) => change({ enabled })}
          />
          <TextSetting
            label="Budget"
            about="When it is used up, pinned cards and the oldest sessions keep their room. An only copy always stays."
            placeholder="10 GB"
            value={history.budget}
            save={(budget) => change({ budget })}
          />
          <Use history={history} />
        </>
      ) : (
        <Checking failure={failure} />
      )}
    </Section>
  );
}

function Use({ history }: { history: Schemas["History"] }) {
  const { used_bytes: used, budget_bytes: budget, excluded_projects: excluded } = history;
  const facts = [
    `${counted(history.sessions, "session")} kept`,
    history.outlived > 0 && `${history.outlived.toLocaleString("en")} whose originals are gone`,
    history.missing > 0 && `${history.missing.toLocaleString("en")} without a copy`,
    excluded.length > 0 && `${counted(excluded.length, "project")} excluded`,
  ];
  return (
    <div className="setting-notice history-use">
      <div className="setting-words">
        <strong>
          {byteSize(used)} of {history.budget}
        </strong>
        <p>{facts.filter(Boolean).join(" · ")}</p>
        <p>
          <code>{history.dir}</code>
        </p>
      </div>
      <progress
        max={budget}
        value={Math.min(used, budget)}
        aria-label="Budget used"
        data-tone={history.problems.length > 0 ? "wrong" : undefined}
      />
    </div>
  );
}

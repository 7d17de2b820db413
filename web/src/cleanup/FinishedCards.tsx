import { Check, ChevronRight, CircleAlert, LoaderCircle } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { asFailure, type Failure } from "../api/failure";
import { useResource } from "../api/use-resource";
import { byteSize, counted } from "../format/numbers";
import { Frame } from "./Frame";
import { type Cleanup, cleanUpIfFinished, preview } from "./requests";
import { Summary } from "./Summary";

const isFree = (cleanup: Cleanup) => cleanup.obstacles.length === 0;
/** Cards that share a worktree free it once. */
const sizeOf = (all: Cleanup[]) =>
  byteSize([...new Map(all.map((it) => [it.worktree, it.bytes])).values()].reduce((sum, bytes) => sum + bytes, 0));

export function FinishedCards() {
  const { data, failure } = useResource(preview, 0);
  const [outcomes, setOutcomes] = useState<Record<string, Cleanup | undefined>>({});
  const [spared, setSpared] = useState<string[]>([]);
  const [current, setCurrent] = useState<string | null>(null);
  const [fault, setFault] = useState<Failure>();
  const isOpen = useRef(true);
  useEffect(() => {
    isOpen.current = true;
    return () => {
      isOpen.current = false;
    };
  }, []);

  const sorted = (data ?? []).toSorted((a, b) => Number(isFree(b)) - Number(isFree(a)) || b.bytes - a.bytes);
  const all = sorted.flatMap((it) => (it.card_id in outcomes ? (outcomes[it.card_id] ?? []) : it));
  const chosen = all.filter((it) => isFree(it) && !it.removed && !spared.includes(it.card_id));
  const removed = all.filter((it) => it.removed);

  /** One at a time, so that progress shows and closing the dialog stops it. */
  async function run() {
    setFault(undefined);
    try {
      for (const { card_id: id } of chosen) {
        if (!isOpen.current) return;
        setCurrent(id);
        const outcome = await cleanUpIfFinished(id);
        setOutcomes((before) => ({ ...before, [id]: outcome }));
      }
    } catch (error) {
      setFault(asFailure(error));
    }
    setCurrent(null);
  }

  function mark({ card_id: id, title, ...cleanup }: Cleanup) {
    if (id === current) return <LoaderCircle className="spin" />;
    if (cleanup.removed) return <Check role="img" aria-hidden={false} aria-label="Cleaned up" />;
    if (cleanup.obstacles.length > 0) return <CircleAlert data-tone="attention" />;
    const toggle = () => setSpared(spared.includes(id) ? spared.filter((other) => other !== id) : [...spared, id]);
    return (
      <input
        type="checkbox"
        aria-label={title}
        checked={!spared.includes(id)}
        disabled={current !== null}
        onChange={toggle}
      />
    );
  }

  const promise = chosen.length > 0 ? `Frees ${sizeOf(chosen)}. Branches stay.` : "";
  return (
    <Frame
      isLoading={!data}
      failure={fault ?? failure}
      status={removed.length > 0 ? `Freed ${sizeOf(removed)}` : promise}
      buttons={
        chosen.length > 0 && (
          <button type="button" className="button primary" disabled={current !== null} onClick={run}>
            {current ? "Cleaning up…" : `Clean up ${counted(chosen.length, "card")}`}
          </button>
        )
      }
    >
      {data?.length === 0 && (
        <p className="modal-text">No card in Done or in the archive has a worktree or a terminal.</p>
      )}
      {all.length > 0 && (
        <ul className="cleanup-cards">
          {all.map((cleanup) => (
            <li key={cleanup.card_id}>
              <span className="cleanup-mark">{mark(cleanup)}</span>
              <details>
                <summary>
                  <span className="truncate">
                    <span dir="auto">{cleanup.title}</span>
                    <small className="truncate">{cleanup.obstacles[0]?.message ?? brief(cleanup)}</small>
                  </span>
                  <span className="count">
                    {isFree(cleanup) ? cleanup.bytes > 0 && byteSize(cleanup.bytes) : "Kept"}
                  </span>
                  <ChevronRight />
                </summary>
                <Summary cleanup={cleanup} />
              </details>
            </li>
          ))}
        </ul>
      )}
    </Frame>
  );
}

function brief({ worktree, branch, ignored, terminals }: Cleanup): string {
  if (!worktree) return counted(terminals.length, "terminal");
  return `${branch ?? worktree}${ignored.total > 0 ? `, with the ignored ${ignored.first.join(", ")}` : ""}`;
}

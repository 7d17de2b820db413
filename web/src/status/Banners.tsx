import "./status.css";
import { FolderSearch, FolderX, LogOut, type LucideIcon, ServerOff, TriangleAlert, WifiOff, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SourceStatus } from "../api/types";
import { boardStatus } from "../live/cards";
import { connection } from "../live/socket";
import { useStore } from "../state/store";
import { isHub } from "../team/hub";
import { Age } from "../ui/Age";
import { Hint } from "../ui/Hint";
import { IconButton } from "../ui/IconButton";

/** All that makes the board less than the whole, current truth. */
export function Banners() {
  const link = useStore(connection);
  const status = useStore(boardStatus);
  return (
    <section className="banners" aria-label="Status" aria-live="polite">
      {link === "lost" && (
        <Banner icon={WifiOff} title="Connection lost." lasting>
          The cards may be out of date. Reconnecting…
        </Banner>
      )}
      {link === "signed_out" && (
        <Banner icon={LogOut} title="Signed out." lasting>
          {isHub ? (
            <a className="text-link" href="/">
              Sign in again
            </a>
          ) : location.protocol === "https:" ? (
            <>
              This device is no longer paired.{" "}
              <a className="text-link" href="/pair">
                Pair it again
              </a>
            </>
          ) : (
            <>
              Run <code>andon</code> again to open the board with a new link.
            </>
          )}
        </Banner>
      )}
      {/* On a hub, each card says so itself. */}
      {!isHub &&
        status?.sources.map((source) => <SourceBanner key={`${source.name}:${source.state}`} source={source} />)}
      {status?.warnings.map(({ message, hint }) => (
        <Banner key={message} icon={TriangleAlert} title={message.replace(/[^.?!]$/, "$&.")}>
          <Hint text={hint} />
        </Banner>
      ))}
    </section>
  );
}

function SourceBanner({ source }: { source: SourceStatus }) {
  const { name, dir, state, progress, last_answer_at: lastAnswer } = source;
  if (state === "unreachable") {
    return (
      <Banner icon={ServerOff} title={`${name} does not answer.`}>
        Its cards keep their last state{lastAnswer && ", from "}
        {lastAnswer && <Age at={lastAnswer} long />}. Check <code>{dir}</code>.
      </Banner>
    );
  }
  // A missing local folder is no fault: the empty board explains it.
  if (state === "missing" && source.mounted) {
    return (
      <Banner icon={FolderX} title={`${name} has no Claude Code files.`}>
        Check that <code>{dir}</code> is mounted.
      </Banner>
    );
  }
  if (!progress) return null;
  const percent = Math.min(100, Math.floor((100 * progress.bytes_read) / Math.max(progress.bytes_total, 1)));
  return (
    <div className="banner" aria-live="off">
      <FolderSearch />
      <p>
        <strong>Reading sessions{source.mounted && ` on ${name}`},</strong> newest first
      </p>
      <progress max={100} value={percent} aria-label={`Reading ${name}`} />
      <span className="count">{percent}%</span>
    </div>
  );
}

interface BannerProps {
  icon: LucideIcon;
  title: string;
  /** Cannot be dismissed. */
  lasting?: boolean;
  children: ReactNode;
}

function Banner({ icon: Icon, title, lasting, children }: BannerProps) {
  const [dismissed, setDismissed] = useState(false);
  if (dismissed) return null;
  return (
    <div className="banner trouble">
      <Icon data-tone="wrong" />
      <p>
        <strong>{title}</strong> {children}
      </p>
      {!lasting && <IconButton icon={X} label="Dismiss" onClick={() => setDismissed(true)} />}
    </div>
  );
}

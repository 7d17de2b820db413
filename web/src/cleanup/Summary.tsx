import { CircleAlert, EyeOff, FolderX, GitBranch, type LucideIcon, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { counted } from "../format/numbers";
import type { Cleanup } from "./requests";

function Fact({ icon: Icon, tone, children }: { icon: LucideIcon; tone?: string; children: ReactNode }) {
  return (
    <li>
      <Icon data-tone={tone ?? "neutral"} />
      <div>{children}</div>
    </li>
  );
}

function Names({ names: { first, total } }: { names: Schemas["Names"] }) {
  if (total === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <pre className="cleanup-names" tabIndex={0}>
      {[...first, ...(total > first.length ? [`and ${total - first.length} more`] : [])].join("\n")}
    </pre>
  );
}

/** What is in the way or, if nothing is, what goes and what stays. */
export function Summary({ cleanup: { obstacles, worktree, ignored, terminals, branch } }: { cleanup: Cleanup }) {
  if (obstacles.length > 0) {
    return (
      <ul className="cleanup-facts">
        {obstacles.map(({ kind, message, hint, names }) => (
          <Fact key={kind} icon={CircleAlert} tone="attention">
            <strong>{message}</strong>
            <Names names={names} />
            <p className="quiet">{hint}</p>
          </Fact>
        ))}
      </ul>
    );
  }
  return (
    <ul className="cleanup-facts">
      {worktree && (
        <Fact icon={FolderX}>
          Its worktree is deleted.
          <p className="quiet">{worktree}</p>
        </Fact>
      )}
      {ignored.total > 0 && (
        <Fact icon={EyeOff}>
          What git ignores there goes with it.
          <Names names={ignored} />
        </Fact>
      )}
      {terminals.length > 0 && (
        <Fact icon={SquareTerminal}>
          {counted(terminals.length, "terminal")} {terminals.length === 1 ? "is" : "are"} closed.
        </Fact>
      )}
      <Fact icon={GitBranch}>
        {worktree && branch ? (
          <>
            The branch <code>{branch}</code> and the conversation stay.
          </>
        ) : (
          "The files and the conversation stay."
        )}
      </Fact>
    </ul>
  );
}

import "./settings.css";
import { useResource } from "../api/use-resource";
import { closeOverlay } from "../app/overlay";
import { Modal } from "../ui/Modal";
import { toast } from "../ui/toasts";
import { Refusal } from "./Rows";
import { type Hooks, requests } from "./requests";
import { useSaving } from "./use-saving";

/** Shows what an install would change, and makes it. */
export function HooksDialog({ installed }: { installed?(hooks: Hooks): void }) {
  const { data: hooks, failure } = useResource(requests.hooks, 0);
  const saving = useSaving();
  async function install() {
    const now = await requests.installHooks();
    installed?.(now);
    closeOverlay();
    toast({ text: "Hooks installed", hint: "Running sessions pick them up by themselves." });
  }
  return (
    <Modal title="Install hooks" className="hooks-dialog" onClose={closeOverlay}>
      <div className="modal-form">
        <p className="modal-text">
          Claude Code will run <code>andon hook</code> as a session works. It takes a few milliseconds, never stops a
          session, and sends nothing off this machine.
        </p>
        <Preview hooks={hooks} />
        <Refusal failure={saving.failure ?? failure ?? hooks?.problem} />
        <div className="modal-actions">
          <span className="quiet">A backup is made first.</span>
          <button type="button" className="button" onClick={closeOverlay} data-autofocus>
            Cancel
          </button>
          <button
            type="button"
            className="button primary"
            disabled={!hooks?.preview || saving.stage === "busy"}
            onClick={() => saving.attempt(install)}
          >
            Install
          </button>
        </div>
      </div>
    </Modal>
  );
}

const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "place" };

function Preview({ hooks }: { hooks?: Hooks }) {
  // The first two lines only name the file.
  const lines = hooks?.preview.split("\n").slice(2, -1) ?? [];
  const count = (mark: string) => lines.filter((line) => line.startsWith(mark)).length;
  return (
    <figure className="hooks-preview">
      <figcaption>
        <code>{hooks?.file ?? "settings.json"}</code>
        {lines.length > 0 && (
          <span className="count">
            +{count("+")} −{count("-")}
          </span>
        )}
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre tabIndex={0}>
        {lines.map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: lines repeat, and never move
          <span key={index} data-line={KINDS[line[0] ?? ""]}>
            {line}
          </span>
        ))}
        {hooks?.state === "installed" && <span>They are already installed.</span>}
      </pre>
    </figure>
  );
}

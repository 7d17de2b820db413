import "./settings.css";
import { Zap } from "lucide-react";
import { asFailure } from "../api/failure";
import { overlay } from "../app/overlay";
import { boardStatus } from "../live/cards";
import { useStore } from "../state/store";
import { toast } from "../ui/toasts";
import { HooksDialog } from "./HooksDialog";
import { requests } from "./requests";

/** Stays above the board until hooks are installed or declined. */
export function HooksOffer() {
  if (!useStore(boardStatus, (status) => status?.offer_hooks)) return null;
  return (
    <aside className="banner offer" aria-label="Hooks">
      <Zap />
      <p>
        <strong>Answer Claude from the board.</strong>{" "}
        <span className="wide-only">With hooks, a card shows the running tool and the exact question.</span>
      </p>
      <button type="button" className="button subtle" onClick={decline}>
        No thanks
      </button>
      <button
        type="button"
        className="button"
        onClick={() => overlay.set({ kind: "dialog", element: <HooksDialog /> })}
      >
        Set up…
      </button>
    </aside>
  );
}

async function decline() {
  try {
    await requests.changeSettings({ offer_hooks: false });
    toast({ text: "Hooks will not be offered again", hint: "You can still install them in the settings." });
  } catch (error) {
    const { message, hint } = asFailure(error);
    toast({ text: message, hint, failed: true });
  }
}

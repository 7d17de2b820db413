import { AppWindow } from "lucide-react";
import { newUuid } from "../api/client";
import { Refusal } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { useStore } from "../state/store";
import { browserChoice, canNotify, isOn, showNotice, turnOn } from "./browser";

const TEST = { title: "A test from andon", body: "This is how you will hear that a card needs you.", path: "/" };

function about(): string {
  if (!canNotify) return "Not available here. It needs HTTPS, and on an iPhone the app on the home screen.";
  if (Notification.permission === "denied") return "Blocked. Allow notifications in this site's settings.";
  return "For as long as a tab of andon is open.";
}

export function BrowserRow() {
  useStore(browserChoice);
  const saving = useSaving();
  return (
    <div className="setting-notice">
      <AppWindow data-tone="neutral" />
      <div className="setting-words">
        <strong>This browser</strong>
        <p>{about()}</p>
        <Refusal failure={saving.failure} />
      </div>
      {isOn() && (
        <button
          type="button"
          className="button"
          aria-label="Test this browser"
          onClick={() => saving.attempt(() => showNotice({ ...TEST, id: newUuid() }))}
        >
          Test
        </button>
      )}
      {canNotify && (
        <button
          type="button"
          role="switch"
          className="setting-switch"
          aria-label="Notify in this browser"
          aria-checked={isOn()}
          onClick={() => (isOn() ? browserChoice.set({ on: false }) : saving.attempt(turnOn))}
        />
      )}
    </div>
  );
}

import { Globe, KeyRound, Plus, User } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import type { Schemas } from "../api/types";
import { closeOverlay, overlay } from "../app/overlay";
import { Checking, Refusal, Section } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { useStored } from "../settings/use-stored";
import { Age } from "../ui/Age";
import { Modal } from "../ui/Modal";
import { toast } from "../ui/toasts";
import { PasswordField } from "./Entrance";
import { Item, Removal, showSecret, tellFailure } from "./parts";
import { requests } from "./requests";

export function AccountSections({ me }: { me: Schemas["Person"] }) {
  const { data: credentials, failure, refresh } = useStored(requests.credentials);
  const [name, setName] = useState("");
  function issue(event: SyntheticEvent) {
    event.preventDefault();
    requests.issueToken(name).then(({ token }) => {
      showSecret(`The token “${name}”`, "It can do what you can. Send it as “Authorization: Bearer TOKEN”.", token);
      setName("");
      refresh();
    }, tellFailure);
  }
  const changePassword = () =>
    overlay.set({ kind: "dialog", element: <PasswordDialog name={me.name} changed={refresh} /> });
  return (
    <>
      <Section title="Account">
        <Item icon={User} title={me.name} about={me.role}>
          {me.has_password && (
            <button type="button" className="button subtle" onClick={changePassword}>
              Change password…
            </button>
          )}
          <button
            type="button"
            className="button"
            onClick={() => requests.signOut().then(() => location.replace("/"), tellFailure)}
          >
            Sign out
          </button>
        </Item>
      </Section>
      <Section title="Access" about="Sessions and API tokens. Revoking one also cuts what it has open.">
        {!credentials && <Checking failure={failure} />}
        {credentials?.map(({ id, person, name, is_session: isSession, is_current: isCurrent, used_at: used }) => (
          <Item
            key={id}
            icon={isSession ? Globe : KeyRound}
            title={`${person} · ${name}`}
            about={
              isCurrent ? (
                "This one"
              ) : (
                <>
                  Used <Age at={used} long />
                </>
              )
            }
          >
            {!isCurrent && (
              <Removal
                verb="Revoke"
                name={`${name} of ${person}`}
                consequence="It stops working at once."
                run={() => requests.revoke(id).then(refresh)}
              />
            )}
          </Item>
        ))}
        <form className="settings-entry" onSubmit={issue}>
          <Plus />
          <input
            aria-label="Name of a new token"
            placeholder="Name a new API token"
            maxLength={64}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
          {name.trim() && (
            <button type="submit" className="button">
              Make it
            </button>
          )}
        </form>
      </Section>
    </>
  );
}

function PasswordDialog({ name, changed }: { name: string; changed(): void }) {
  const [old, setOld] = useState("");
  const [fresh, setFresh] = useState("");
  const saving = useSaving();
  async function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (!(await saving.attempt(() => requests.changePassword({ old, new: fresh })))) return;
    closeOverlay();
    changed();
    toast({ text: "Changed your password." });
  }
  return (
    <Modal title="Change your password" onClose={closeOverlay}>
      <form className="modal-form" onSubmit={submit}>
        <input hidden readOnly autoComplete="username" value={name} />
        <PasswordField label="Old password" kind="current-password" value={old} onChange={setOld} />
        <PasswordField label="New password" kind="new-password" value={fresh} onChange={setFresh} />
        <Refusal failure={saving.failure} />
        <div className="modal-actions">
          <span className="quiet">Your other sessions end.</span>
          <button type="submit" className="button primary">
            Change it
          </button>
        </div>
      </form>
    </Modal>
  );
}

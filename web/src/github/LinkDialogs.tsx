import { useState } from "react";
import type { Card, PullRequest } from "../api/types";
import { named } from "../card/edit";
import { remember } from "../live/cards";
import { useSaving } from "../settings/use-saving";
import { Field } from "../ui/Field";
import { fullName, nameOf } from "./choice";
import { closeAfter, DialogForm } from "./DialogForm";
import { requests } from "./requests";

export function LinkDialog({ card }: { card: Card }) {
  const [which, setWhich] = useState("");
  const { stage, failure, attempt } = useSaving("The pull request was not linked");
  return (
    <DialogForm
      title="Link a pull request"
      refusal={failure}
      note="The card then follows it."
      verb="Link"
      isReady={which.trim() !== ""}
      isBusy={stage === "busy"}
      submit={() => attempt(() => closeAfter(requests.link(card.id, which.trim()).then(remember)))}
    >
      <Field label="Pull request" about="Its address, owner/name#42, or 42 in this repository">
        {(id) => (
          <input
            id={id}
            className="setting-field"
            autoComplete="off"
            autoCapitalize="none"
            spellCheck={false}
            value={which}
            onChange={({ target }) => setWhich(target.value)}
          />
        )}
      </Field>
    </DialogForm>
  );
}

export function DismissDialog({ card, pr }: { card: Card; pr: PullRequest }) {
  const { stage, failure, attempt } = useSaving(`${fullName(pr)} was not dismissed`);
  return (
    <DialogForm
      title={`Dismiss ${nameOf(card, pr)}?`}
      refusal={failure}
      verb="Dismiss"
      confirms
      isBusy={stage === "busy"}
      submit={() => attempt(() => closeAfter(requests.dismiss(card.id, pr.url).then(remember)))}
    >
      <p className="modal-text">
        {fullName(pr)} leaves <bdi>{named(card)}</bdi>, and comes back only if you link it. Nothing changes on GitHub.
      </p>
    </DialogForm>
  );
}

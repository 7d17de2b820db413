import { type SubmitEvent, useId, useState } from "react";
import type { Schemas } from "../api/types";
import { closeOverlay } from "../app/overlay";
import { Refusal } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { CopyButton } from "../ui/CopyButton";
import { Modal } from "../ui/Modal";
import { type Field, KINDS } from "./kinds";
import { requests } from "./requests";

type Kind = Schemas["ChannelKind"];

function blank(kind: Kind) {
  return { kind, values: Object.fromEntries(KINDS[kind].fields.map(({ key, invent }) => [key, invent?.() ?? ""])) };
}

export function AddChannel({ added }: { added(): void }) {
  const [{ kind, values }, setDraft] = useState(() => blank("ntfy"));
  const [name, setName] = useState("");
  const saving = useSaving();
  const { about, fields } = KINDS[kind];

  function choose(kind: Kind) {
    setDraft(blank(kind));
    saving.reset();
  }
  async function add(event: SubmitEvent) {
    event.preventDefault();
    if (!(await saving.attempt(() => requests.add({ kind, name, values })))) return;
    added();
    closeOverlay();
  }
  return (
    <Modal title="Add a channel" onClose={closeOverlay}>
      <form className="modal-form" onSubmit={add}>
        <fieldset className="channel-kinds" aria-label="Kind">
          {Object.entries(KINDS).map(([choice, { label, icon: Icon }]) => (
            <label key={choice}>
              <input type="radio" name="kind" checked={choice === kind} onChange={() => choose(choice as Kind)} />
              <Icon /> {label}
            </label>
          ))}
        </fieldset>
        <p className="modal-text">{about}</p>
        {fields.map((field) => (
          <Value
            key={kind + field.key}
            field={field}
            value={values[field.key] ?? ""}
            change={(value) => setDraft({ kind, values: { ...values, [field.key]: value } })}
          />
        ))}
        <Value field={{ key: "name", label: "Name", placeholder: kind }} value={name} change={setName} />
        <Refusal failure={saving.failure} />
        <div className="modal-actions">
          <span className="quiet">{fields.length > 0 && "Secrets are not shown again."}</span>
          <button type="button" className="button" onClick={closeOverlay}>
            Cancel
          </button>
          <button type="submit" className="button primary" disabled={saving.stage === "busy"}>
            Add
          </button>
        </div>
      </form>
    </Modal>
  );
}

function Value({ field, value, change }: { field: Field; value: string; change(value: string): void }) {
  const id = useId();
  return (
    <div className="channel-value">
      <label htmlFor={id}>{field.label}</label>
      <input
        id={id}
        className="setting-field"
        data-code
        required={!field.placeholder}
        placeholder={field.placeholder}
        autoCapitalize="none"
        autoComplete="off"
        spellCheck={false}
        value={value}
        onChange={({ target }) => change(target.value)}
      />
      {field.invent && <CopyButton text={value} label={`Copy the ${field.label.toLowerCase()}`} />}
    </div>
  );
}

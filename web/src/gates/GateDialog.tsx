import "../settings/settings.css";
import "./gates.css";
import { ChevronDown } from "lucide-react";
import { type SubmitEvent, useState } from "react";
import { api } from "../api/client";
import type { Card } from "../api/types";
import { useResource } from "../api/use-resource";
import { closeOverlay } from "../app/overlay";
import { baseName } from "../format/paths";
import { Refusal } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { hasTouchKeyboard } from "../state/environment";
import { Field } from "../ui/Field";
import { Modal } from "../ui/Modal";
import { TextArea } from "../ui/TextArea";
import { toast } from "../ui/toasts";
import { type Draft, isBlank, toDraft, toGate } from "./draft";
import { Preview } from "./Preview";
import { requests, type SavedGate } from "./requests";

const LONGEST_NAME = 64;
const PATTERNS = [
  { field: "commands", label: "Commands", about: "However they are spelled", placeholder: "git push --force" },
  { field: "paths", label: "Files", about: "Names, folders or globs", placeholder: "db/migrations/**" },
  { field: "tools", label: "Tools", about: "Names or globs", placeholder: "mcp__github__*" },
] as const;

/** Adds a gate for one card. */
export function CardGateDialog({ card }: { card: Card }) {
  const start = { card: card.id, card_title: card.title };
  return <GateDialog start={start} saved={({ name }) => toast({ text: `Added the gate ${name}` })} />;
}

interface Props {
  start: Partial<SavedGate>;
  /** The name of the gate that is edited. */
  replaces?: string;
  saved(gate: SavedGate): void;
}

export function GateDialog({ start, replaces, saved }: Props) {
  const [draft, setDraft] = useState(() => toDraft(start));
  const presets = useResource(requests.presets, 0).data ?? [];
  const saving = useSaving();
  const gate = toGate(draft);

  function change(fields: Partial<Draft>) {
    setDraft({ ...draft, ...fields });
    saving.reset();
  }
  async function save(event: SubmitEvent) {
    event.preventDefault();
    const request = () => (replaces ? requests.replace(replaces, gate) : requests.add(gate)).then(saved);
    if (await saving.attempt(request)) closeOverlay();
  }
  return (
    <Modal title={replaces ? "Edit gate" : "New gate"} className="gate-dialog" onClose={closeOverlay}>
      {/* A keyboard on the screen would hide most of the form, and a preset needs none. */}
      <form className="modal-form" tabIndex={-1} data-autofocus={hasTouchKeyboard || undefined} onSubmit={save}>
        <div className="gate-fields">
          {!replaces && (
            <fieldset className="gate-presets" aria-label="Start from a preset">
              {presets.map(({ title, description, gate }) => {
                const { name, commands, paths, tools, reads } = toDraft(gate);
                const fill = () => change({ name, commands, paths, tools, reads });
                return (
                  <button key={name} type="button" className="chip" title={description} onClick={fill}>
                    {title}
                  </button>
                );
              })}
            </fieldset>
          )}
          <Field label="Name" about="The card shows it, and Claude reads it">
            {(id) => (
              <input
                id={id}
                className="setting-field"
                data-autofocus
                required
                autoComplete="off"
                maxLength={LONGEST_NAME}
                value={draft.name}
                onChange={({ target }) => change({ name: target.value })}
              />
            )}
          </Field>
          {PATTERNS.map(({ field, placeholder, ...words }) => (
            <Field key={field} {...words}>
              {(id) => (
                <>
                  <TextArea
                    id={id}
                    className="setting-field"
                    data-code
                    placeholder={placeholder}
                    autoCapitalize="none"
                    spellCheck={false}
                    value={draft[field]}
                    onChange={({ target }) => change({ [field]: target.value })}
                  />
                  {field === "paths" && draft.paths.trim() && (
                    <label className="gate-reads">
                      <input type="checkbox" checked={draft.reads} onChange={() => change({ reads: !draft.reads })} />
                      Catch reading them too
                    </label>
                  )}
                </>
              )}
            </Field>
          ))}
          <div className="gate-pair">
            <Choice
              label="When it catches a call"
              value={draft.deny ? "deny" : "ask"}
              choices={[
                ["ask", "Ask me"],
                ["deny", "Deny it"],
              ]}
              choose={(choice) => change({ deny: choice === "deny" })}
            />
            <Scope start={start} draft={draft} change={change} />
          </div>
        </div>
        <Preview gate={isBlank(draft) ? null : { ...gate, name: replaces ?? "" }} />
        <Refusal failure={saving.failure} />
        <div className="modal-actions">
          <span className="quiet">One to a line. Any one of them catches a call.</span>
          <button type="button" className="button" onClick={closeOverlay}>
            Cancel
          </button>
          <button type="submit" className="button primary" disabled={isBlank(draft) || saving.stage === "busy"}>
            {replaces ? "Save" : "Add gate"}
          </button>
        </div>
      </form>
    </Modal>
  );
}

function Scope({
  start,
  draft,
  change,
}: {
  start: Props["start"];
  draft: Draft;
  change(fields: Partial<Draft>): void;
}) {
  const projects = useResource(api.projects, 0).data ?? [];
  const choices = new Map([["", "Everywhere"]]);
  if (start.card) choices.set(start.card, `Card: ${start.card_title ?? "gone"}`);
  if (start.project) choices.set(start.project, baseName(start.project));
  for (const { path, name, exists } of projects) {
    const hasNamesake = projects.some((other) => other.name === name && other.path !== path);
    if (exists) choices.set(path, hasNamesake ? path : name);
  }
  const choose = (choice: string) =>
    change(choice === start.card ? { card: choice, project: null } : { card: null, project: choice || null });
  return <Choice label="Where" value={draft.card ?? draft.project ?? ""} choices={[...choices]} choose={choose} />;
}

interface ChoiceProps {
  label: string;
  value: string;
  choices: [string, string][];
  choose(choice: string): void;
}

function Choice({ label, value, choices, choose }: ChoiceProps) {
  return (
    <Field label={label}>
      {(id) => (
        <span className="setting-choice">
          <select id={id} className="setting-field" value={value} onChange={({ target }) => choose(target.value)}>
            {choices.map(([choice, text]) => (
              <option key={choice} value={choice}>
                {text}
              </option>
            ))}
          </select>
          <ChevronDown />
        </span>
      )}
    </Field>
  );
}

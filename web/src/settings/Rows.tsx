import { Check, ChevronDown } from "lucide-react";
import { type ChangeEvent, type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { Hint } from "../ui/Hint";
import { TextArea } from "../ui/TextArea";
import { sectionName } from "./sections";
import { useSaving } from "./use-saving";

interface Trouble {
  message: string;
  hint: string | null;
}

export function Section({ title, about, children }: { title: string; about?: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <section className="settings-section" aria-labelledby={id} data-section={sectionName(title)} tabIndex={-1}>
      <h2 id={id}>{title}</h2>
      {about && <p className="quiet">{about}</p>}
      <div className="settings-group">{children}</div>
    </section>
  );
}

export function Refusal({ failure }: { failure?: Trouble | null }) {
  if (!failure) return null;
  return (
    <p className="setting-refusal" role="alert">
      <span data-tone="wrong">{failure.message}.</span> <Hint text={failure.hint} />
    </p>
  );
}

/** Stands in for the rows of a section until they have loaded. */
export function Checking({ failure }: { failure?: Trouble | null }) {
  return (
    <div className="setting-notice">
      {failure ? <Refusal failure={failure} /> : <span className="quiet">Checking…</span>}
    </div>
  );
}

interface Setting<T> {
  label: string;
  about?: ReactNode;
  value: T;
  save(value: T): Promise<unknown>;
}

interface RowProps extends Pick<Setting<never>, "label" | "about"> {
  saving: ReturnType<typeof useSaving>;
  layout?: "beside" | "below" | "switch";
  children(naming: { id: string; "aria-describedby": string }): ReactNode;
}

function Row({ label, about, saving, layout = "beside", children }: RowProps) {
  const [id, aboutId] = [useId(), useId()];
  return (
    <div className="setting" data-layout={layout}>
      <div className="setting-words">
        <label htmlFor={id}>{label}</label>
        <span className="setting-saved" role="status">
          {saving.stage === "saved" && (
            <span>
              <Check /> Saved
            </span>
          )}
        </span>
        <p id={aboutId}>{about}</p>
      </div>
      {children({ id, "aria-describedby": aboutId })}
      <Refusal failure={saving.failure} />
    </div>
  );
}

interface TextProps extends Setting<string> {
  placeholder?: string;
  code?: boolean;
  lines?: boolean;
}

/** Saves when it is left. Text that is refused stays in the field. */
export function TextSetting({ value, save, placeholder, code, lines, ...words }: TextProps) {
  const [draft, setDraft] = useState<string | null>(null);
  const saving = useSaving();
  const sent = useRef<string | null>(null);

  async function commit() {
    if (draft === null || draft === sent.current) return;
    sent.current = draft;
    const isStored = draft === value || (await saving.attempt(() => save(draft)));
    sent.current = null;
    if (isStored) setDraft((now) => (now === draft ? null : now));
  }
  // A field that goes away with the focus in it, as on Back, is never blurred.
  const latest = useRef(commit);
  latest.current = commit;
  useEffect(() => () => void latest.current(), []);

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter" && (!lines || event.metaKey || event.ctrlKey)) void commit();
    if (event.key === "Escape" && draft !== null) {
      event.stopPropagation();
      setDraft(null);
      saving.reset();
    }
  }
  const field = {
    className: "setting-field",
    "data-code": code,
    "aria-invalid": saving.stage === "failed",
    value: draft ?? value,
    placeholder,
    spellCheck: false,
    autoCapitalize: "none",
    autoComplete: "off",
    onBlur: commit,
    onKeyDown,
    onChange({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) {
      setDraft(target.value);
      saving.reset();
    },
  };
  return (
    <Row {...words} saving={saving} layout={lines ? "below" : "beside"}>
      {(naming) => (lines ? <TextArea {...naming} {...field} /> : <input {...naming} {...field} />)}
    </Row>
  );
}

export function SwitchSetting({ value, save, ...words }: Setting<boolean>) {
  const saving = useSaving();
  const shown = saving.stage === "busy" ? !value : value;
  return (
    <Row {...words} saving={saving} layout="switch">
      {(naming) => (
        <button
          {...naming}
          type="button"
          role="switch"
          className="setting-switch"
          aria-checked={shown}
          onClick={() => saving.stage !== "busy" && saving.attempt(() => save(!value))}
        />
      )}
    </Row>
  );
}

export function ChoiceSetting({ value, save, choices, ...words }: Setting<string> & { choices: [string, string][] }) {
  const saving = useSaving();
  const [chosen, setChosen] = useState(value);
  function choose(next: string) {
    setChosen(next);
    void saving.attempt(() => save(next));
  }
  return (
    <Row {...words} saving={saving}>
      {(naming) => (
        <span className="setting-choice">
          <select
            {...naming}
            className="setting-field"
            value={saving.stage === "busy" ? chosen : value}
            onChange={({ target }) => choose(target.value)}
          >
            {choices.map(([choice, label]) => (
              <option key={choice} value={choice}>
                {label}
              </option>
            ))}
          </select>
          <ChevronDown />
        </span>
      )}
    </Row>
  );
}

import "./team.css";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import { useResource } from "../api/use-resource";
import { Refusal } from "../settings/Rows";
import { useSaving } from "../settings/use-saving";
import { CopyButton } from "../ui/CopyButton";
import { Field } from "../ui/Field";
import { requests } from "./requests";

/** All that a hub shows to someone who is not signed in. */
export function Entrance() {
  return (
    <main className="entrance">
      <img src="/icon.svg" alt="" width={40} height={40} />
      {location.pathname === "/join" ? <Invitation /> : <SignIn />}
    </main>
  );
}

const inspect = () => requests.inspect(location.hash.slice(1));

function SignIn() {
  return (
    <Form
      title="Sign in to the team's board"
      verb="Sign in"
      passwordKind="current-password"
      send={(name, password) => requests.signIn({ name, password }).then(() => location.reload())}
    >
      No account? Ask an admin for an invitation.
    </Form>
  );
}

function Invitation() {
  const { data: invitation, failure } = useResource(inspect, 0);
  if (!invitation) {
    return (
      failure && (
        <>
          <h1>This link does not work</h1>
          <Refusal failure={failure} />
          <a className="button" href="/">
            Sign in
          </a>
        </>
      )
    );
  }
  const { purpose, person, role, created_by: host } = invitation;
  if (purpose === "machine") {
    return (
      <>
        <h1>Add a machine of {person}</h1>
        <p className="quiet">Run this on it.</p>
        <Secret text={`andon join '${location.href}'`} label="Copy the command" />
      </>
    );
  }
  const code = location.hash.slice(1);
  return (
    <Form
      title={person ? "Set your password" : `Join the team as ${role === "admin" ? "an" : "a"} ${role}`}
      verb={person ? "Set it and sign in" : "Join"}
      fixedName={person}
      passwordKind="new-password"
      send={(name, password) => requests.accept({ code, name, password }).then(() => location.replace("/"))}
    >
      {!person && `Invited by ${host}. `}The link is good for one use.
    </Form>
  );
}

interface FormProps {
  title: string;
  verb: string;
  fixedName?: string | null;
  passwordKind: "current-password" | "new-password";
  send(name: string, password: string): Promise<unknown>;
  children: ReactNode;
}

function Form({ title, verb, fixedName, passwordKind, send, children }: FormProps) {
  const [name, setName] = useState(fixedName ?? "");
  const [password, setPassword] = useState("");
  const saving = useSaving();
  const isNew = passwordKind === "new-password";
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (saving.stage !== "busy") void saving.attempt(() => send(name, password));
  }
  return (
    <>
      <h1>{title}</h1>
      <form onSubmit={submit}>
        <Field label="Name" about={isNew && !fixedName ? "One word" : undefined}>
          {(id) => (
            <input
              id={id}
              className="text-field"
              autoComplete="username"
              autoCapitalize="none"
              spellCheck={false}
              required
              readOnly={Boolean(fixedName)}
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          )}
        </Field>
        <PasswordField label="Password" kind={passwordKind} value={password} onChange={setPassword} />
        <Refusal failure={saving.failure} />
        <button type="submit" className="button primary" aria-disabled={saving.stage === "busy"}>
          {verb}
        </button>
      </form>
      <p className="quiet">{children}</p>
    </>
  );
}

interface PasswordProps {
  label: string;
  kind: FormProps["passwordKind"];
  value: string;
  onChange(value: string): void;
}

export function PasswordField({ label, kind, value, onChange }: PasswordProps) {
  return (
    <Field label={label} about={kind === "new-password" ? "10 characters or more" : undefined}>
      {(id) => (
        <input
          id={id}
          className="text-field"
          type="password"
          autoComplete={kind}
          required
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}

export function Secret({ text, label }: { text: string; label: string }) {
  return (
    <p className="secret">
      <code>{text}</code>
      <CopyButton text={text} label={label} />
    </p>
  );
}

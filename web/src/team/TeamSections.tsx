import { ChevronDown, Mail, Plus, Server, ServerOff, User, UserPlus } from "lucide-react";
import { useCallback, useState } from "react";
import type { Schemas } from "../api/types";
import { fullTime } from "../format/time";
import { Section } from "../settings/Rows";
import { useStored } from "../settings/use-stored";
import { Age } from "../ui/Age";
import { Item, Removal, showSecret, tellFailure } from "./parts";
import { type Role, requests, type Team } from "./requests";

const ROLES: Record<Role, string> = {
  viewer: "Sees the board",
  member: "Also adds tasks, and controls machines that allow it",
  admin: "Also manages people, and controls any machine that shares control",
};
/** The person whom the token in hub.json belongs to. */
const OPERATOR = "admin";

interface Props {
  team: Team;
  changed(): void;
}

function sharingWords({ share, control, terminals, allow = [] }: Schemas["Sharing"]): string {
  const others = control && allow.length > 0 ? ` (also for ${allow.join(", ")})` : "";
  return `Shares ${[share, control && `control${others}`, control && terminals && "terminals"].filter(Boolean).join(", ")}`;
}

export function MachinesSection({ team: { me, machines }, changed }: Props) {
  const add = () =>
    requests.invite({ machine_of: me.name, expires_in_seconds: 3600 }).then(({ url }) => {
      const text = "Run this on it within an hour. It shares only status, unless you add --share content or --control.";
      showSecret("Add a machine", text, `andon join '${url}'`);
    }, tellFailure);
  return (
    <Section title="Machines" about="Each dials out to the hub, and works as before without it.">
      {machines.map(({ id, name, owner, sharing, offline_since: offline, working }) => (
        <Item
          key={id}
          icon={offline ? ServerOff : Server}
          title={name}
          about={
            <>
              {owner ?? "A folder that the hub reads"} · {offline ? "Last seen " : `${working} working`}
              {offline && <Age at={offline} long />} · {sharingWords(sharing)}
            </>
          }
        >
          {(me.role === "admin" || (me.role === "member" && owner === me.name)) && (
            <Removal
              verb="Remove"
              name={name}
              consequence="Its link is cut. Its cards stay in the archive with only their status, and nothing changes on the machine."
              run={() => requests.removeMachine(id).then(changed)}
            />
          )}
        </Item>
      ))}
      {me.role !== "viewer" && (
        <button type="button" className="settings-entry" onClick={add}>
          <Plus />
          Add a machine…
        </button>
      )}
      {me.role === "viewer" && machines.length === 0 && <Item icon={Server} title="None has joined yet" />}
    </Section>
  );
}

function RoleChoice({ label, value, onChange }: { label: string; value: Role; onChange(role: Role): void }) {
  return (
    <span className="setting-choice">
      <select
        className="setting-field"
        aria-label={label}
        value={value}
        onChange={({ target }) => onChange(target.value as Role)}
      >
        {Object.keys(ROLES).map((role) => (
          <option key={role}>{role}</option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}

export function PeopleSection({ team: { me, people }, changed }: Props) {
  const isAdmin = me.role === "admin";
  const open = useStored(useCallback(async () => (isAdmin ? requests.invitations() : []), [isAdmin]));
  const [role, setRole] = useState<Role>("member");
  const invite = (wish: Schemas["NewInvitation"], title: string, text: string) =>
    requests.invite(wish).then(({ url }) => {
      showSecret(title, `${text} It is good for one use, within a week.`, url);
      open.refresh();
    }, tellFailure);
  return (
    <Section title="People">
      {people.map(({ name, role, has_password: hasPassword }) => (
        <Item
          key={name}
          icon={User}
          title={name === me.name ? `${name} (you)` : name}
          about={
            name === OPERATOR
              ? "The token in hub.json"
              : `${isAdmin ? "" : `${role} · `}${hasPassword ? ROLES[role] : "Has set no password"}`
          }
        >
          {isAdmin && name !== me.name && name !== OPERATOR && (
            <>
              <RoleChoice
                label={`Role of ${name}`}
                value={role}
                onChange={(next) => requests.setRole(name, next).then(changed, tellFailure)}
              />
              <button
                type="button"
                className="button subtle"
                aria-label={`Reset the password of ${name}`}
                onClick={() =>
                  invite({ reset: name }, `A new password for ${name}`, "Whoever opens this link signs in as them.")
                }
              >
                Reset
              </button>
              <Removal
                verb="Remove"
                name={name}
                consequence="They are signed out at once, and their tokens and machines stop working. What they did stays in the audit trail."
                run={() => requests.removePerson(name).then(changed)}
              />
            </>
          )}
        </Item>
      ))}
      {open.data?.map(({ id, purpose, role, person, created_by: host, expires_at: until }) => (
        <Item
          key={id}
          icon={Mail}
          title={
            {
              person: `Invitation for a new ${role}`,
              machine: `Invitation for a machine of ${person}`,
              password: `Password link for ${person}`,
            }[purpose]
          }
          about={`From ${host}, until ${fullTime(until)}`}
        >
          <button
            type="button"
            className="button subtle"
            onClick={() => requests.withdraw(id).then(open.refresh, tellFailure)}
          >
            Withdraw
          </button>
        </Item>
      ))}
      {isAdmin && (
        <Item icon={UserPlus} title="Invite someone" about={ROLES[role]}>
          <RoleChoice label="Role of the new person" value={role} onChange={setRole} />
          <button
            type="button"
            className="button primary"
            onClick={() => invite({ role }, `Invite a new ${role}`, "Send them this link.")}
          >
            Make a link
          </button>
        </Item>
      )}
    </Section>
  );
}

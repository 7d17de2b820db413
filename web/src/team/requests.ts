import { client, once, unwrap } from "../api/client";
import type { Schemas } from "../api/types";
import { createStore } from "../state/store";

export type Team = Schemas["Team"];
export type Role = Schemas["Role"];

/** Null on a machine's own board. */
export const team = createStore<Team | null>(null);

export async function loadTeam(): Promise<Team> {
  const loaded = await unwrap(client.GET("/api/team"));
  team.set(loaded);
  return loaded;
}

export const mayChange = (now: Team | null) => now?.me.role !== "viewer";

export const requests = {
  signIn: (body: Schemas["SignIn"]) => unwrap(client.POST("/api/team/sign-in", { body })),
  signOut: () => unwrap(client.POST("/api/team/sign-out")),
  inspect: (code: string) => unwrap(client.POST("/api/team/inspect-invitation", { body: { code } })),
  accept: (body: Schemas["Acceptance"]) => unwrap(client.POST("/api/team/accept-invitation", { body })),
  changePassword: (body: Schemas["PasswordChange"]) => unwrap(client.POST("/api/team/password", { body })),
  credentials: () => unwrap(client.GET("/api/team/credentials")),
  issueToken: (name: string) => unwrap(client.POST("/api/team/credentials", { body: { name } })),
  revoke: (credential: string) =>
    unwrap(client.DELETE("/api/team/credentials/{credential}", { params: { path: { credential } } })),
  invitations: () => unwrap(client.GET("/api/team/invitations")),
  invite: (body: Schemas["NewInvitation"]) => unwrap(client.POST("/api/team/invitations", { body })),
  withdraw: (invitation: string) =>
    unwrap(client.DELETE("/api/team/invitations/{invitation}", { params: { path: { invitation } } })),
  setRole: (person: string, role: Role) =>
    unwrap(client.POST("/api/team/people/{person}", { params: { path: { person } }, body: { role } })),
  removePerson: (person: string) =>
    unwrap(client.DELETE("/api/team/people/{person}", { params: { path: { person } } })),
  removeMachine: (machine: string) =>
    unwrap(client.DELETE("/api/team/machines/{machine}", { params: { path: { machine } } })),
  assign: (card: string, person: string | null) =>
    unwrap(client.POST("/api/team/cards/{card}/assignee", { params: { path: { card } }, body: { person } })),
  start: (card: string, machine: string) =>
    once((header) =>
      client.POST("/api/team/cards/{card}/start", { params: { path: { card }, header }, body: { machine } }),
    ),
  comments: (card: string) => unwrap(client.GET("/api/team/cards/{card}/comments", { params: { path: { card } } })),
  comment: (card: string, text: string, key: string) =>
    once(
      (header) =>
        client.POST("/api/team/cards/{card}/comments", { params: { path: { card }, header }, body: { text } }),
      key,
    ),
  deleteComment: (card: string, comment: string) =>
    unwrap(client.DELETE("/api/team/cards/{card}/comments/{comment}", { params: { path: { card, comment } } })),

  tie: () => unwrap(client.GET("/api/hub")),
  join: (body: Schemas["Joining"]) => unwrap(client.POST("/api/hub", { body })),
  leave: () => unwrap(client.DELETE("/api/hub")),
  changeSharing: (body: Schemas["SharingChange"]) => unwrap(client.POST("/api/hub/sharing", { body })),
  sharedCards: () => unwrap(client.GET("/api/hub/cards")),
};

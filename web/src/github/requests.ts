import { client, once, patiently, unwrap } from "../api/client";
import type { FeedbackKind, Schemas } from "../api/types";

export type Detail = Schemas["PullRequestDetail"];

const reading = <Query>(card: string, query: Query) => ({ params: { path: { card }, query }, ...patiently });
const writing = <Body>(card: string, header: { "Idempotency-Key": string }, body: Body) => ({
  params: { path: { card }, header },
  body,
  ...patiently,
});

/** `which` is a pull request's address. */
export const requests = {
  detail: (card: string, which: string) =>
    unwrap(client.GET("/api/cards/{card}/pull-request", reading(card, { which }))),
  proposal: (card: string, base?: string) =>
    unwrap(client.GET("/api/cards/{card}/pull-request/proposal", reading(card, { base }))),
  feedback: (card: string, which: string, about: FeedbackKind) =>
    unwrap(client.GET("/api/cards/{card}/pull-request/feedback", reading(card, { which, about }))),
  open: (card: string, body: Schemas["NewPullRequest"]) =>
    once((header) => client.POST("/api/cards/{card}/pull-request", writing(card, header, body))),
  merge: (card: string, body: Schemas["MergeOrder"]) =>
    once((header) => client.POST("/api/cards/{card}/pull-request/merge", writing(card, header, body))),
  link: (card: string, which: string) =>
    once((header) => client.POST("/api/cards/{card}/pull-request/link", writing(card, header, { which }))),
  dismiss: (card: string, which: string) =>
    once((header) => client.POST("/api/cards/{card}/pull-request/dismiss", writing(card, header, { which }))),
  report: () => unwrap(client.GET("/api/github")),
  refresh: () => unwrap(client.POST("/api/github/refresh", patiently)),
};

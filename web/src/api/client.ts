import createClient from "openapi-fetch";
import { Failure } from "./failure";
import type { paths } from "./schema";
import type { Answer, Command, Edit, ErrorBody, Schemas } from "./types";

type CardQuery = paths["/api/cards"]["get"]["parameters"]["query"];
type PageQuery = paths["/api/cards/{card}/conversation"]["get"]["parameters"]["query"];

const READ_LIMIT_MS = 20_000;
/** A change may have to wait for git, or for a large image to go up. */
const WRITE_LIMIT_MS = 180_000;

export const client = createClient<paths>({
  fetch: (request) =>
    fetch(request, { signal: AbortSignal.timeout(request.method === "GET" ? READ_LIMIT_MS : WRITE_LIMIT_MS) }),
});

/** Deleting many large folders, a push, or a slow GitHub takes longer than other requests may. */
export const patiently = { fetch: (request: Request) => fetch(request, { signal: AbortSignal.timeout(15 * 60_000) }) };

export async function unwrap<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new Failure("andon did not answer.", "Check that it is still running.");
  });
  if (response.ok) return data as T;
  const body = error as Partial<ErrorBody> | undefined;
  throw new Failure(body?.message ?? `The server answered ${response.status}.`, body?.hint, response.status);
}

/** `crypto.randomUUID` is missing on a page that came over plain HTTP from another machine. */
export function newUuid(): string {
  const digit = () => ((crypto.getRandomValues(new Uint8Array(1))[0] ?? 0) % 16).toString(16);
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, digit);
}

type Reply<T> = Parameters<typeof unwrap<T>>[0];

/** For a request that changes something. Its key makes a second try harmless when the first answer was lost. */
export function once<T>(send: (header: { "Idempotency-Key": string }) => Reply<T>, key = newUuid()): Promise<T> {
  const attempt = () => send({ "Idempotency-Key": key });
  return unwrap(attempt().catch(attempt));
}

/** The requests that several parts of the page make. Each rejects with a `Failure`. */
export const api = {
  status: () => unwrap(client.GET("/api/status")),
  cards: (query: CardQuery) => unwrap(client.GET("/api/cards", { params: { query } })),
  card: (card: string) => unwrap(client.GET("/api/cards/{card}", { params: { path: { card } } })),
  timeline: (card: string) => unwrap(client.GET("/api/cards/{card}/timeline", { params: { path: { card } } })),
  subagents: (card: string) => unwrap(client.GET("/api/cards/{card}/subagents", { params: { path: { card } } })),
  conversation: (card: string, query: PageQuery) =>
    unwrap(client.GET("/api/cards/{card}/conversation", { params: { path: { card }, query } })),
  entry: (card: string, entry: string, agent?: string) =>
    unwrap(
      client.GET("/api/cards/{card}/conversation/{entry}", { params: { path: { card, entry }, query: { agent } } }),
    ),
  projects: () => unwrap(client.GET("/api/projects")),
  create: (body: Schemas["NewCard"], key: string) =>
    once((header) => client.POST("/api/cards", { params: { header }, body }), key),
  command: (card: string, body: Command) =>
    once((header) => client.POST("/api/cards/{card}/commands", { params: { path: { card }, header }, body })),
  send: (card: string, body: Schemas["NewPrompt"], key: string) =>
    once((header) => client.POST("/api/cards/{card}/prompts", { params: { path: { card }, header }, body }), key),
  answer: (ask: string, body: Answer) =>
    once((header) => client.POST("/api/asks/{ask}/answer", { params: { path: { ask }, header }, body })),
  addImage: (image: Blob) =>
    unwrap(
      client.POST("/api/images", {
        body: "",
        bodySerializer: () => image,
        headers: { "Content-Type": "application/octet-stream" },
      }),
    ),
  edit: (card: string, body: Edit) =>
    once((header) => client.POST("/api/cards/{card}/edits", { params: { path: { card }, header }, body })),
};

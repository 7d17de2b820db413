import { client, unwrap } from "../api/client";
import type { Schemas } from "../api/types";

export type Terminal = Schemas["Terminal"];

const TERMINALS = "/api/cards/{card}/terminals";

export const requests = {
  list: (card: string) => unwrap(client.GET(TERMINALS, { params: { path: { card } } })),
  openShell: (card: string) => unwrap(client.POST(TERMINALS, { params: { path: { card } } })),
  closeShell: (card: string, terminal: string) =>
    unwrap(client.DELETE(`${TERMINALS}/{terminal}`, { params: { path: { card, terminal } } })),
  openEditor: (card: string, body: Schemas["EditorTarget"]) =>
    unwrap(client.POST("/api/cards/{card}/editor", { params: { path: { card } }, body })),
};

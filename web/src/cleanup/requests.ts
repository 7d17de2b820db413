import { client, once, patiently, unwrap } from "../api/client";
import type { Schemas } from "../api/types";

export type Cleanup = Schemas["Cleanup"];

/** Without a card, for all finished ones. */
export async function preview(card?: string): Promise<Cleanup[]> {
  if (!card) return (await unwrap(client.GET("/api/cleanup", patiently))).cards;
  return [await unwrap(client.GET("/api/cards/{card}/cleanup", { params: { path: { card } }, ...patiently }))];
}

export function cleanUp(card: string): Promise<Cleanup> {
  return once((header) =>
    client.POST("/api/cards/{card}/cleanup", { params: { path: { card }, header }, ...patiently }),
  );
}

/** Gives nothing if the card is no longer finished, or has nothing left. */
export async function cleanUpIfFinished(card: string): Promise<Cleanup | undefined> {
  const body = { cards: [card] };
  return (await once((header) => client.POST("/api/cleanup", { params: { header }, body, ...patiently }))).cards[0];
}

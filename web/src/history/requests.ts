import { client, unwrap } from "../api/client";
import type { Schemas } from "../api/types";

export const requests = {
  history: () => unwrap(client.GET("/api/history")),
  change: (body: Schemas["HistoryChange"]) => unwrap(client.POST("/api/history", { body })),
};

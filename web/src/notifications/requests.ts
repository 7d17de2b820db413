import { client, unwrap } from "../api/client";
import type { Schemas } from "../api/types";

export type Channel = Schemas["Channel"];

const named = (name: string) => ({ params: { path: { name } } });

export const requests = {
  settings: () => unwrap(client.GET("/api/notifications")),
  change: (body: Schemas["NotificationChange"]) => unwrap(client.POST("/api/notifications", { body })),
  add: (body: Schemas["NewChannel"]) => unwrap(client.POST("/api/notifications/channels", { body })),
  remove: (name: string) => unwrap(client.DELETE("/api/notifications/channels/{name}", named(name))),
  test: (name: string) => unwrap(client.POST("/api/notifications/channels/{name}/test", named(name))),
};

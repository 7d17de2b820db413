import { client, unwrap } from "../api/client";
import type { Schemas } from "../api/types";

export type Device = Schemas["Device"];

export const requests = {
  pairing: () => unwrap(client.GET("/api/pairing")),
  newCode: () => unwrap(client.POST("/api/pairing/codes")),
  devices: () => unwrap(client.GET("/api/devices")),
  rename: (device: string, name: string) =>
    unwrap(client.POST("/api/devices/{device}", { params: { path: { device } }, body: { name } })),
  revoke: (device: string) => unwrap(client.DELETE("/api/devices/{device}", { params: { path: { device } } })),
};

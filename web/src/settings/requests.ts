import { client, unwrap } from "../api/client";
import type { Schemas } from "../api/types";

export type Hooks = Schemas["Hooks"];

export const requests = {
  settings: () => unwrap(client.GET("/api/settings")),
  changeSettings: (body: Schemas["SettingsChange"]) => unwrap(client.POST("/api/settings", { body })),
  setProject: (body: Schemas["ProjectChange"]) => unwrap(client.POST("/api/projects", { body })),
  removeProject: (path: string) => unwrap(client.DELETE("/api/projects", { params: { query: { path } } })),
  hooks: () => unwrap(client.GET("/api/hooks")),
  installHooks: () => unwrap(client.PUT("/api/hooks")),
  uninstallHooks: () => unwrap(client.DELETE("/api/hooks")),
};

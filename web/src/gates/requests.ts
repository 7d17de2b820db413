import { client, unwrap } from "../api/client";
import type { Schemas } from "../api/types";

export type Gate = Schemas["Gate"];
export type SavedGate = Schemas["SavedGate"];
export type Test = { gate: Gate; command?: string };
export type TestResult = Schemas["GateTestResult"];

export const requests = {
  gates: () => unwrap(client.GET("/api/gates")),
  presets: () => unwrap(client.GET("/api/gate-presets")),
  add: (body: Gate) => unwrap(client.POST("/api/gates", { body })),
  replace: (name: string, body: Gate) => unwrap(client.PUT("/api/gates/{name}", { params: { path: { name } }, body })),
  remove: (name: string) => unwrap(client.DELETE("/api/gates/{name}", { params: { path: { name } } })),
  test: (test: Test) =>
    unwrap(client.POST("/api/gate-tests", { body: { name: null, command: null, dir: null, seconds: null, ...test } })),
};

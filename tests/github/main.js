// usage: node main.js HOME [SOCKET_AS_GH_SEES_IT]
// Listens on HOME/github.sock, logs HOME's gh in to it, prints a line, and serves until its input ends.

/** @import { IncomingMessage } from "node:http" */
/** @import { Fault, LoggedRequest, Reply } from "./types.ts" */
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { addFault, clearFaults, suffer, takeFaults } from "./faults.js";
import { answerQuery, mistakes } from "./graphql.js";
import { answerRest, answerStorage, failure, STORAGE } from "./rest.js";
import { ENTERPRISE, followPushes, GITHUB, patch, state } from "./state.js";

/** @type {LoggedRequest[]} */
const requests = [];

/** @type {Record<string, (body: string) => unknown>} */
const CONTROLS = {
  "GET /state": () => {
    followPushes();
    return state;
  },
  "PATCH /state": (body) => patch(JSON.parse(body)),
  "POST /faults": (body) => addFault(JSON.parse(body)),
  "DELETE /faults": clearFaults,
  "GET /requests": () => requests,
  "DELETE /mistakes": () => mistakes.splice(0),
};

/** @type {(incoming: IncomingMessage) => Promise<Reply>} */
async function answer(incoming) {
  const { method = "", url: path = "", headers } = incoming;
  const body = await text(incoming);
  const control = headers.host === "control" ? CONTROLS[`${method} ${path}`] : undefined;
  if (control) return { status: 200, body: control(body) ?? {} };

  const host = headers.host === `api.${GITHUB}` ? GITHUB : (headers.host ?? "");
  /** @type {LoggedRequest} */
  const request = { at: new Date().toISOString(), host, method, path, points: 0, status: null };
  if (path.endsWith("/graphql")) Object.assign(request, JSON.parse(body));
  requests.push(request);
  const faults = takeFaults(`${method} ${host}${path} ${body}`);
  const answerTruly = () => answerAsGitHub(request, headers.authorization, faults);
  if (faults.some((fault) => fault.kind === "status" && fault.takesEffect)) answerTruly();
  const reply = (await suffer(faults)) ?? answerTruly();
  request.status = reply.status;
  return reply;
}

/** @type {(request: LoggedRequest, authorization: string | undefined, faults: Fault[]) => Reply} */
function answerAsGitHub(request, authorization, faults) {
  const { host, method, path } = request;
  if (host === STORAGE) return answerStorage(path);
  if (host !== GITHUB && host !== ENTERPRISE) return failure(404, "Not Found");
  if (authorization?.split(" ")[1] !== state.token) return failure(401, "Bad credentials");
  followPushes();
  const [graphql, rest] = host === GITHUB ? ["/graphql", ""] : ["/api/graphql", "/api/v3"];
  if (method === "POST" && path === graphql) return answerQuery(request, faults);
  return path.startsWith(rest) ? answerRest(request, path.slice(rest.length)) : failure(404, "Not Found");
}

/** @type {(home: string, socket: string) => void} */
function logIn(home, socket) {
  const folder = join(home, ".config/gh");
  const login = {
    user: state.viewer,
    oauth_token: state.token,
    users: { [state.viewer]: { oauth_token: state.token } },
  };
  mkdirSync(folder, { recursive: true });
  // JSON is YAML. Without `version`, a recent gh rewrites both files.
  const config = { version: "1", http_unix_socket: socket, telemetry: "disabled" };
  writeFileSync(join(folder, "config.yml"), JSON.stringify(config));
  writeFileSync(join(folder, "hosts.yml"), JSON.stringify({ [GITHUB]: login, [ENTERPRISE]: login }));
}

const server = createServer(async (incoming, outgoing) => {
  const { status, headers, body } = await answer(incoming).catch((error) => {
    // A client may be ended at any moment.
    if (incoming.complete) mistakes.push(error.stack);
    return failure(500, String(error));
  });
  outgoing.writeHead(status, { "content-type": "application/json; charset=utf-8", ...headers });
  outgoing.end(typeof body === "string" ? body : JSON.stringify(body));
});

const [home, seenAs] = process.argv.slice(2);
if (!home) throw new Error("usage: node main.js HOME [SOCKET_AS_GH_SEES_IT]");
const socket = join(home, "github.sock");
logIn(home, seenAs ?? socket);
server.listen(socket, () => console.log(socket));
process.stdin.resume().on("end", () => process.exit());

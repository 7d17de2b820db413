// Validates a query against GitHub's published schema, and runs it.

/** @import { GraphQLFieldResolver } from "graphql" */
/** @import { Fault, Fields, LoggedRequest, Reply } from "./types.ts" */
import { readFileSync } from "node:fs";
import { buildClientSchema, executeSync, GraphQLError, isNonNullType, parse, validate } from "graphql";
import { buildExecutionContext } from "graphql/execution/execute.js";
import { isConnection, measure, page } from "./connections.js";
import { createPullRequest, deleteRef, enqueuePullRequest, mergePullRequest } from "./mutations.js";
import { lookUp, ownerOf, Refusal, user } from "./nodes.js";
import { EXCEEDED, spend } from "./quota.js";
import { repositoryView } from "./repositories.js";
import { search } from "./search.js";
import { findRepository, now, repositoriesOn, state } from "./state.js";

// The package's own entry point would build the schema a second time.
const published = new URL("schema.json", import.meta.resolve("@octokit/graphql-schema"));
const introspection = JSON.parse(readFileSync(published, "utf8"));
const schema = buildClientSchema(introspection.data ?? introspection, { assumeValid: true });

/**
 * Invalid queries, and what the mock could not answer. A test fails if it ends with any.
 * @type {string[]}
 */
export const mistakes = [];

/** @type {(request: LoggedRequest, faults: Fault[]) => Reply} */
export function answerQuery(request, faults) {
  /** @type {(errors: readonly unknown[]) => Reply} */
  const rejected = (errors) => {
    mistakes.push(...errors.map((error) => `${error}\nin ${request.query}`));
    return { status: 200, body: { errors: errors.map(inGitHubsForm) } };
  };
  try {
    const call = { schema, document: parse(request.query ?? ""), variableValues: request.variables };
    const invalid = validate(schema, call.document);
    const query = invalid.length > 0 ? invalid : buildExecutionContext(call);
    if (!("schema" in query)) return rejected(query);

    const size = measure(query);
    const quota = spend(request.host, "graphql", size.cost);
    const headers = quota?.headers;
    if (quota?.isExceeded)
      return { status: 200, headers, body: { errors: [{ type: "RATE_LIMITED", message: EXCEEDED }] } };
    request.points = size.cost;

    const rateLimit = quota && { ...quota, ...size, resetAt: now(quota.reset * 1000) };
    const rootValue = { ...root(request.host), rateLimit };
    const { data, errors } = executeSync({ ...call, rootValue, contextValue: faults, fieldResolver });
    rejected(errors?.filter(({ originalError }) => !(originalError instanceof Refusal)) ?? []);
    return { status: 200, headers, body: { data, errors: errors?.map(inGitHubsForm) } };
  } catch (error) {
    return rejected([error]);
  }
}

/** @param {unknown} error */
function inGitHubsForm(error) {
  const cause = error instanceof GraphQLError ? error.originalError : error;
  const fields = error instanceof GraphQLError ? error.toJSON() : { message: /** @type {Error} */ (error).message };
  return { type: cause instanceof Refusal ? cause.type : undefined, ...fields };
}

/** @type {(host: string) => Fields} */
function root(host) {
  const own = () => repositoriesOn(host).filter((repo) => ownerOf(repo) === state.viewer);
  /** @param {string} id */
  const nodeOrError = (id) => {
    try {
      return lookUp(id).view();
    } catch (error) {
      return error;
    }
  };
  return {
    viewer: { ...user(state.viewer), repositories: () => own().map(repositoryView), followers: [] },
    repository: (/** @type {{ owner: string, name: string }} */ { owner, name }) => {
      const repo = findRepository(host, `${owner}/${name}`);
      if (!repo) throw new Refusal("NOT_FOUND", `Could not resolve to a Repository with the name '${owner}/${name}'.`);
      return repositoryView(repo);
    },
    node: (/** @type {{ id: string }} */ { id }) => nodeOrError(id),
    nodes: (/** @type {{ ids: string[] }} */ { ids }) => ids.map(nodeOrError),
    search: (/** @type {{ query: string }} */ { query }) => search(host, query),
    createPullRequest,
    mergePullRequest,
    enqueuePullRequest,
    deleteRef,
  };
}

/**
 * A connection is given as an array, or as `all` beside fields of its own.
 * @type {GraphQLFieldResolver<Fields, Fault[]>}
 */
function fieldResolver(source, args, faults, { parentType, fieldName, returnType, path }) {
  const field = `${parentType.name}.${fieldName}`;
  for (const fault of faults) {
    if (fault.kind !== "field" || fault.field !== field || (fault.number ?? source.number) !== source.number) continue;
    throw new Refusal(fault.type ?? "FORBIDDEN", fault.message ?? "Resource not accessible by personal access token");
  }
  const found = source[fieldName];
  if (found === undefined && (isNonNullType(returnType) || isConnection(returnType) || !path.prev)) {
    throw new Error(`The mock has no ${field}. Add it in tests/github.`);
  }
  const value = typeof found === "function" ? found(args) : found;
  if (!value || !isConnection(returnType)) return value;
  const { all, ...rest } = Array.isArray(value) ? { all: value } : value;
  return { ...rest, ...page(all, args) };
}

// Paging, and what a query costs: https://docs.github.com/graphql/overview/rate-limits-and-node-limits-for-the-graphql-api

/** @import { FieldNode, GraphQLNamedType, GraphQLOutputType, SelectionSetNode } from "graphql" */
/** @import { ExecutionContext } from "graphql/execution/execute.js" */
/** @import { Fields } from "./types.ts" */
import * as graphql from "graphql";
import { Refusal } from "./nodes.js";

const MOST_IN_A_PAGE = 100;
const MOST_NODES = 500_000;

/** @typedef {{ first?: number, last?: number, after?: string, before?: string }} Window */

/** @param {GraphQLOutputType} type */
export const isConnection = (type) => graphql.getNamedType(type).name.endsWith("Connection");

/** @type {(all: unknown[], window: Window) => Fields} */
export function page(all, { first, last, after, before }) {
  let [start, end] = [after ? place(after) + 1 : 0, before ? place(before) : all.length];
  if (first) end = Math.min(end, start + first);
  if (last) start = Math.max(start, end - last);
  const edges = all.slice(start, end).map((node, index) => ({ node, cursor: btoa(`cursor:${start + index}`) }));
  const [startCursor, endCursor] = [edges[0]?.cursor, edges.at(-1)?.cursor];
  return {
    totalCount: all.length,
    edges,
    nodes: edges.map(({ node }) => node),
    pageInfo: { hasPreviousPage: start > 0, hasNextPage: end < all.length, startCursor, endCursor },
  };
}

/** @param {string} cursor */
function place(cursor) {
  const [, index] = /^cursor:(\d+)$/.exec(Buffer.from(cursor, "base64").toString()) ?? [];
  if (!index) throw new Error(`\`${cursor}\` does not appear to be a valid cursor.`);
  return Number(index);
}

/**
 * Throws if the query breaks a limit.
 * @param {Pick<ExecutionContext, "schema" | "fragments" | "operation" | "variableValues">} query
 */
export function measure({ schema, fragments, operation, variableValues }) {
  /** @type {Map<string, { requests: number, nodes: number }>} */
  const connections = new Map();

  /** @type {(set: SelectionSetNode | undefined, type: GraphQLNamedType) => [FieldNode, GraphQLNamedType][]} */
  const fieldsIn = (set, type) =>
    (set?.selections ?? []).flatMap((selection) => {
      if (graphql.getDirectiveValues(graphql.GraphQLSkipDirective, selection, variableValues)?.if) return [];
      if (graphql.getDirectiveValues(graphql.GraphQLIncludeDirective, selection, variableValues)?.if === false)
        return [];
      if (selection.kind === graphql.Kind.FIELD) return [[selection, type]];
      const fragment = selection.kind === graphql.Kind.FRAGMENT_SPREAD ? fragments[selection.name.value] : selection;
      return fieldsIn(fragment?.selectionSet, schema.getType(fragment?.typeCondition?.name.value ?? "") ?? type);
    });

  /** @type {(set: SelectionSetNode | undefined, type: GraphQLNamedType, path: string, parents: number) => void} */
  function walk(set, type, path, parents) {
    for (const [node, owner] of fieldsIn(set, type)) {
      const field = "getFields" in owner ? owner.getFields()[node.name.value] : undefined;
      if (!field || !("args" in field)) continue;
      const [inner, here] = [graphql.getNamedType(field.type), `${path}/${(node.alias ?? node.name).value}`];
      const args = graphql.getArgumentValues(field, node, variableValues);
      // `nodes(ids:)` is no connection, but what it holds is fetched for each id.
      let each = Array.isArray(args.ids) ? args.ids.length : 1;
      if (isConnection(field.type)) {
        const isListed = fieldsIn(node.selectionSet, inner).some(([{ name }]) => /^(nodes|edges)$/.test(name.value));
        each = pageSize(field.name, args, isListed);
        connections.set(here, { requests: parents, nodes: parents * each });
      }
      walk(node.selectionSet, inner, here, parents * each);
    }
  }

  walk(operation.selectionSet, /** @type {GraphQLNamedType} */ (schema.getRootType(operation.operation)), "", 1);
  const total = (/** @type {"requests" | "nodes"} */ what) =>
    [...connections.values()].reduce((sum, connection) => sum + connection[what], 0);
  if (total("nodes") > MOST_NODES) {
    const message = `This query requests up to ${total("nodes")} possible nodes which exceeds the maximum limit of ${MOST_NODES}.`;
    throw new Refusal("MAX_NODE_LIMIT_EXCEEDED", message);
  }
  return { cost: Math.max(1, Math.round(total("requests") / 100)), nodeCount: total("nodes") };
}

/**
 * A connection that is only counted needs no bounds.
 * @type {(name: string, window: Window, isListed: boolean) => number}
 */
function pageSize(name, { first, last }, isListed) {
  const size = first ?? last ?? null;
  if (size === null && !isListed) return 0;
  if (size === null || (first && last)) {
    throw new Refusal(
      "MISSING_PAGINATION_BOUNDARIES",
      `The \`${name}\` connection needs one of \`first\` and \`last\`.`,
    );
  }
  if (size >= 1 && size <= MOST_IN_A_PAGE) return size;
  throw new Refusal(
    "EXCESSIVE_PAGINATION",
    `A page of the \`${name}\` connection holds 1 to 100 records, not ${size}.`,
  );
}

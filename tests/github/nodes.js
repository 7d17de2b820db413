// What all objects of the graph share. An object is a record whose fields are values, or functions of their arguments.

/** @import { Fields, Repository } from "./types.ts" */
import { state } from "./state.js";

/** An error that GitHub itself would give. Any other error is a mistake of the query or of the mock. */
export class Refusal extends Error {
  /** @param {string} type @param {string} message */
  constructor(type, message) {
    super(message);
    this.type = type;
  }
}

/** @type {Map<string, { repo: Repository, kind: string, name: string, view: () => Fields }>} */
const served = new Map();

/**
 * Gives an object its type and id, and remembers how to find it by that id.
 * @type {(kind: string, repo: Repository, name: string | number, view: () => Fields) => Fields}
 */
export function identity(kind, repo, name, view) {
  const id = `${kind}_${Buffer.from(`${repo.key}:${name}`).toString("base64url")}`;
  served.set(id, { repo, kind, name: String(name), view });
  return { __typename: kind, id };
}

/** @param {string} id @param {string} [kind] */
export function lookUp(id, kind) {
  const found = served.get(id);
  if (found && !found.repo.isDeleted && (!kind || kind === found.kind)) return found;
  throw new Refusal("NOT_FOUND", `Could not resolve to a node with the global id of '${id}'`);
}

/** @param {Repository} repo */
export const urlOf = (repo) => `https://${repo.host}/${repo.nameWithOwner}`;

/** @param {Repository} repo */
export const ownerOf = (repo) => repo.nameWithOwner.replace(/\/.*/, "");

/** @type {(login: string | null) => Fields | null} */
export function user(login) {
  if (login === null) return null;
  const isViewer = login === state.viewer;
  const [__typename, name] = login.endsWith("[bot]") ? ["Bot", login.slice(0, -5)] : ["User", login];
  return { __typename, id: `User_${name}`, login: name, isViewer, url: `https://github.com/${name}` };
}

/** @type {<T extends { number: number, createdAt: string, updatedAt: string }>(all: T[], by?: Order) => T[]} */
export function ordered(all, by) {
  const time = by?.field === "UPDATED_AT" ? "updatedAt" : "createdAt";
  const rising = all.toSorted((a, b) => Date.parse(a[time]) - Date.parse(b[time]) || a.number - b.number);
  return by?.direction === "DESC" ? rising.reverse() : rising;
}

/** @typedef {{ field: string, direction: string }} Order */

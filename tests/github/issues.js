// Issues, and the fields that pull requests share with them.

/** @import { Comment, Fields, Issue, Repository } from "./types.ts" */
import { identity, urlOf, user } from "./nodes.js";
import { repositoryView } from "./repositories.js";
import { state } from "./state.js";

/** @type {(repo: Repository, issue: Issue, url: string) => Fields} */
export function sharedFields(repo, issue, url) {
  return {
    url,
    bodyText: issue.body,
    authorAssociation: "MEMBER",
    locked: false,
    ...issue,
    closed: issue.state !== "OPEN",
    repository: () => repositoryView(repo),
    author: user(issue.author),
    viewerDidAuthor: issue.author === state.viewer,
    assignees: issue.assignees.map(user),
    labels: issue.labels.map((name) => ({ id: `Label_${name}`, name, color: "ededed" })),
    comments: issue.comments.map((comment, index) => commentView(issue, `${url}#issuecomment-${index + 1}`, comment)),
  };
}

/** @type {(repo: Repository, issue: Issue) => Fields} */
export function issueView(repo, issue) {
  return {
    ...identity("Issue", repo, issue.number, () => issueView(repo, issue)),
    stateReason: issue.state === "OPEN" ? null : "COMPLETED",
    ...sharedFields(repo, issue, `${urlOf(repo)}/issues/${issue.number}`),
  };
}

/** @type {(on: Issue, url: string, comment: Comment) => Fields} */
export function commentView({ createdAt }, url, { author = "reviewer", body = "", ...rest }) {
  return {
    id: `Comment_${Buffer.from(url).toString("base64url")}`,
    url,
    body,
    bodyText: body,
    createdAt,
    updatedAt: createdAt,
    publishedAt: createdAt,
    isMinimized: false,
    authorAssociation: "MEMBER",
    viewerDidAuthor: author === state.viewer,
    ...rest,
    author: user(author),
  };
}

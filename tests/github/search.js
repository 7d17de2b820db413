// The search for issues and pull requests.

/** @import { Fields, Issue, Repository } from "./types.ts" */
import { issueView } from "./issues.js";
import { ordered, ownerOf } from "./nodes.js";
import { pullRequestView } from "./pull-requests.js";
import { repositoriesOn, sameName, state } from "./state.js";

const MOST_RESULTS = 1000;
/** Several of these widen a search. Every other term narrows it. */
const PLACES = ["repo", "org", "user"];

/** @typedef {{ isNegated: boolean, qualifier: string, value: string }} Term */

/** @type {(host: string, query: string) => Fields} */
export function search(host, query) {
  const terms = [...query.matchAll(/(-?)(?:([a-z-]+):)?((?:"[^"]*"|[^\s"])+)/g)].map(
    ([, minus, qualifier = "", value = ""]) => ({
      isNegated: minus === "-",
      qualifier,
      value: value.replace(/"/g, ""),
    }),
  );
  const places = terms.filter((term) => PLACES.includes(term.qualifier) && !term.isNegated);
  const filters = terms.filter((term) => !places.includes(term) && term.qualifier !== "sort");
  const found = repositoriesOn(host)
    .flatMap((repo) => [
      ...Object.values(repo.issues).map((issue) => ({ ...issue, repo, view: () => issueView(repo, issue) })),
      ...Object.values(repo.pullRequests).map((pull) => ({ ...pull, repo, view: () => pullRequestView(repo, pull) })),
    ])
    .filter((issue) => !issue.isDeleted && !issue.isUnindexed)
    .filter((issue) => places.length === 0 || places.some((term) => fits(issue.repo, issue, term)))
    .filter((issue) => filters.every((term) => fits(issue.repo, issue, term) !== term.isNegated));
  const [by, direction = "desc"] = (terms.find((term) => term.qualifier === "sort")?.value ?? "created").split("-");
  const sorted = ordered(found, { field: `${by}_at`.toUpperCase(), direction: direction.toUpperCase() });
  return { all: sorted.slice(0, MOST_RESULTS).map(({ view }) => view()), issueCount: found.length };
}

/** @type {(repo: Repository, issue: Issue, term: Term) => boolean} */
function fits(repo, issue, { qualifier, value }) {
  const isUser = (/** @type {string | null} */ login) => sameName(login ?? "", value === "@me" ? state.viewer : value);
  switch (qualifier) {
    // Unlike the rest of the API, a search does not follow a renamed repository.
    case "repo":
      return sameName(repo.nameWithOwner, value);
    case "org":
    case "user":
      return isUser(ownerOf(repo));
    case "is":
    case "type":
    case "state":
      return [
        "headRefName" in issue ? "pr" : "issue",
        issue.state === "OPEN" ? "open" : "closed",
        issue.state.toLowerCase(),
      ].includes(value);
    case "assignee":
      return issue.assignees.some(isUser);
    case "author":
      return isUser(issue.author);
    case "label":
      return value.split(",").some((wanted) => issue.labels.some((label) => sameName(label, wanted)));
    case "no":
      return (value === "label" ? issue.labels : issue.assignees).length === 0;
    default:
      return `${issue.title}\n${issue.body}`
        .toLowerCase()
        .includes((qualifier ? `${qualifier}:${value}` : value).toLowerCase());
  }
}

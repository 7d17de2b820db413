// Opening and merging pull requests, and deleting branches.

/** @import { PullRequest, Repository } from "./types.ts" */
import * as git from "./git.js";
import * as merging from "./merging.js";
import { lookUp, ownerOf, Refusal } from "./nodes.js";
import { pullRequestsIn, pullRequestView, queueEntryView } from "./pull-requests.js";
import { change, madeUpOid, patchPullRequest, repositoriesOn, repositoryAt, sameName, state } from "./state.js";

/**
 * @typedef {{ repositoryId: string, headRepositoryId?: string, baseRefName: string, headRefName: string,
 *   title: string, body?: string, draft?: boolean }} Opening
 * @typedef {{ pullRequestId: string, expectedHeadOid?: string, mergeMethod?: string, commitHeadline?: string }} Merge
 */

/** @param {string} message */
const unprocessable = (message) => new Refusal("UNPROCESSABLE", message);

/** @param {Repository} repo @param {string} action */
function needWrite(repo, action) {
  if (merging.canWrite(repo)) return;
  throw new Refusal("FORBIDDEN", `${state.viewer} does not have the correct permissions to execute \`${action}\``);
}

/** @param {{ input: Opening }} args */
export function createPullRequest({ input }) {
  const { repo } = lookUp(input.repositoryId, "Repository");
  const { baseRefName, title } = input;
  const [headRefName = "", owner = ownerOf(repo)] = input.headRefName.split(":").reverse();
  const network = [repo, ...repositoriesOn(repo.host).filter((fork) => fork.parent === repo.key)];
  const head = input.headRepositoryId
    ? lookUp(input.headRepositoryId, "Repository").repo
    : network.find((each) => sameName(ownerOf(each), owner));
  const [base, tip] = [repo.refs[baseRefName], head?.refs[headRefName]];
  const nothingNew = `No commits between ${baseRefName} and ${headRefName}`;
  if (!title.trim()) throw unprocessable("Title can't be blank");
  if (!base) throw unprocessable(`Base sha can't be blank, ${nothingNew}, Base ref must be a branch`);
  if (!head || !tip) throw unprocessable(`Head sha can't be blank, ${nothingNew}, Head ref must be a branch`);
  if (base === tip || (head === repo && repo.git && git.commitsBetween(repo.git, base, tip).length === 0)) {
    throw unprocessable(nothingNew);
  }
  const open = pullRequestsIn(repo, { states: ["OPEN"], baseRefName, headRefName });
  if (open.some((pull) => pull.headRepository === head.key)) {
    throw unprocessable(`A pull request already exists for ${ownerOf(head)}:${headRefName}.`);
  }
  const number = Math.max(0, ...Object.keys({ ...repo.issues, ...repo.pullRequests }).map(Number)) + 1;
  const fields = { title, body: input.body ?? "", isDraft: input.draft ?? false, baseRefName, headRefName };
  return {
    pullRequest: pullRequestView(repo, patchPullRequest(repo, number, { ...fields, headRepository: head.key })),
  };
}

/** @param {Merge} input @param {string} action */
function readyToMerge(input, action) {
  const { repo, name } = lookUp(input.pullRequestId, "PullRequest");
  const pull = /** @type {PullRequest} */ (repo.pullRequests[name]);
  needWrite(repo, action);
  if (pull.state !== "OPEN") throw unprocessable("Pull Request is not mergeable");
  if (pull.isDraft) throw unprocessable("Pull Request is still a draft");
  if ((input.expectedHeadOid ?? pull.headRefOid) !== pull.headRefOid) {
    throw unprocessable("Head branch was modified. Review and try the merge again.");
  }
  if (merging.mergeable(repo, pull) === "CONFLICTING") throw unprocessable("Pull Request is not mergeable");
  const objection = merging.objection(repo, pull);
  if (objection) throw unprocessable(objection);
  return { repo, pull };
}

/** @param {{ input: Merge }} args */
export function mergePullRequest({ input }) {
  const { repo, pull } = readyToMerge(input, "MergePullRequest");
  const method = input.mergeMethod ?? "MERGE";
  if (repo.hasMergeQueue) throw unprocessable("Changes must be made through the merge queue");
  if (!merging.allowedMethods(repo).includes(method)) {
    const what = { SQUASH: "Squash merges", REBASE: "Rebase merges" }[method] ?? "Merge commits";
    throw unprocessable(`${what} are not allowed on this repository.`);
  }
  const message = input.commitHeadline ?? `${pull.title} (#${pull.number})`;
  const mergeCommit = repo.git ? git.merge(repo.git, pull, method, message) : madeUpOid(`merge ${pull.headRefOid}`);
  repo.refs[pull.baseRefName] = mergeCommit;
  patchPullRequest(repo, pull.number, { state: "MERGED", mergeCommit });
  for (const issue of merging.closedBy(repo, pull)) change(issue, { state: "CLOSED" });
  const isOwnBranch = repositoryAt(pull.headRepository) === repo;
  if (repo.deleteBranchOnMerge && isOwnBranch && !isProtected(repo, pull.headRefName)) remove(repo, pull.headRefName);
  return { pullRequest: pullRequestView(repo, pull) };
}

/** @param {{ input: Merge }} args */
export function enqueuePullRequest({ input }) {
  const { repo, pull } = readyToMerge(input, "EnqueuePullRequest");
  if (!repo.hasMergeQueue) throw unprocessable(`No merge queue found for branch '${pull.baseRefName}'`);
  if (pull.isInMergeQueue) throw unprocessable("Pull request is already in the queue");
  change(pull, { isInMergeQueue: true });
  return { mergeQueueEntry: queueEntryView(repo, pull) };
}

/** @param {{ input: { refId: string } }} args */
export function deleteRef({ input }) {
  const { repo, name } = lookUp(input.refId, "Ref");
  deleteBranch(repo, name);
  return {};
}

/** @param {Repository} repo @param {string} branch */
export function deleteBranch(repo, branch) {
  needWrite(repo, "DeleteRef");
  if (!repo.refs[branch]) throw unprocessable("Reference does not exist");
  if (isProtected(repo, branch)) throw unprocessable("Cannot delete this protected branch");
  remove(repo, branch);
}

/** @type {(repo: Repository, branch: string) => boolean} */
const isProtected = (repo, branch) => branch === repo.defaultBranch || repo.protectedRefs.includes(branch);

/** @param {Repository} repo @param {string} branch */
function remove(repo, branch) {
  if (repo.git) git.deleteBranch(repo.git, branch);
  delete repo.refs[branch];
  const open = repositoriesOn(repo.host).flatMap((base) =>
    pullRequestsIn(base, { states: ["OPEN"], headRefName: branch }),
  );
  for (const pull of open) if (pull.headRepository === repo.key) change(pull, { state: "CLOSED" });
}

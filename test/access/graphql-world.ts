// Adds to the world one of each thing that only GraphQL's walk needs, and says what to send for each argument.
import { nodeId } from "../../src/github/node-ids.ts";
import { Project } from "../support/project.ts";
import { OTHER_MARK, OWN_MARK } from "./world.ts";

/** The name of a draft release, which is for those who can publish. */
export const DRAFT_MARK = "x-draft";

export async function furnishForGraphql(world) {
  const { caller, owner, name, tree } = world.repository;
  const vault = new Project(caller, owner, name, tree);
  const { author, writer } = world.people;
  const { sha, tagObject } = world.own.ids;
  await vault.git("checkout", "--quiet", "--detach", sha);
  await vault.git("clone", "--quiet", ".", "module");
  await vault.push({
    ".gitmodules": `[submodule "module"]\n\tpath = module\n\turl = ../${OWN_MARK}\n`,
    ".github/ISSUE_TEMPLATE/bug.md": `---\nname: ${OWN_MARK}\nabout: Bugs\n---\n${OWN_MARK}`,
    ".github/ISSUE_TEMPLATE/config.yml": `contact_links: [{ name: ${OWN_MARK}, url: "https://example.com", about: Help }]`,
    ".github/pull_request_template.md": OWN_MARK,
    "main.js": "0;\n",
  });
  await vault.post("/api/repos/refs", { ref: "refs/tags/v0", sha: tagObject });
  await vault.post("/api/repos/releases", { tag: "next", name: DRAFT_MARK, draft: true });
  await caller.post(`/api/v3/repos/guild/vault/statuses/${sha}`, { state: "success", context: "thing" });
  await vault.post("/api/repos/pulls/reviewers", { number: 2, add: ["reader", "guild/crew"] });
  await vault.post("/api/repos/pulls/update", { number: 2, body: `${OWN_MARK} fixes #1` });
  const { GITHUB_TOKEN } = world.own.jobs.live.assignment.contexts.secrets;
  const asJob = vault.as(new caller.constructor(world.instance, undefined, GITHUB_TOKEN));
  await asJob.post("/api/repos/issues/comments", { number: 1, body: OWN_MARK });

  // Number 4 waits to merge by itself, 5 is in a queue, and 6 is ready for one.
  const propose = (base) => vault.as(author).post("/api/repos/pulls", { title: OWN_MARK, head: "spare", base });
  await propose("guarded");
  await vault.as(writer).post("/api/repos/pulls/auto-merge", { number: 4 });
  await vault.report(await vault.tip("refs/heads/spare"), "test");
  for (const branch of ["queue", "other-queue"]) {
    await vault.post("/api/repos/refs", { ref: `refs/heads/${branch}`, sha });
    await vault.protect({ branch, required_checks: ["test"], merge_queue: true });
    await propose(branch);
  }
  await vault.post("/api/repos/merge-queue/add", { number: 5 });
  await linkFromPublic(world, vault);
  return { spareTip: await vault.tip("refs/heads/spare") };
}

/** guild/open, which anybody can read, has a pull request from a private fork, and is mentioned in guild/vault. */
async function linkFromPublic({ people: { owner, rival } }, vault) {
  const made = await owner.repository({ owner: "guild", name: "open", isPrivate: false });
  const open = new Project(owner, "guild", "open", made.tree);
  const fork = await open.forkedBy(rival);
  await fork.post("/api/repos/update", { private: true, description: OTHER_MARK });
  await fork.push({ "offer.txt": "Offered\n" }, { ref: "refs/heads/offer" });
  await open.as(rival).post("/api/repos/pulls", { title: "Offer", head: "rival:offer" });
  await open.post("/api/repos/issues", { title: "Open" });
  await vault.post("/api/repos/pulls/update", { number: 4, body: `${OWN_MARK} fixes guild/open#2` });
}

/** The arguments to try, with every id that there is. */
export function samplesFor({ instance, own }, ids) {
  const each = (name, ...values) => values.map((value) => ({ [name]: value }));
  const names = ["guild/vault", "guild/open", "rival/hidden", "rival/open"];
  const types = ["ISSUE", "REPOSITORY", "USER", "DISCUSSION"];
  const logins = each("login", "guild", "rival", "member", "reader");
  return {
    node: each("id", "none", ...ids),
    "Query.nodes": [{ ids }],
    resource: each(
      "url",
      ...["", "/issues/1", "/pull/2", `/commit/${own.ids.sha}`].map((page) => `${instance.url}/guild/vault${page}`),
    ),
    search: types.flatMap((type) => ["x-own", "x-other", "guild"].map((query) => ({ type, query }))),
    "Query.repository": names.map((name) => ({ owner: name.split("/")[0], name: name.split("/")[1] })),
    ...{ "Query.user": logins, "Query.organization": logins, repositoryOwner: logins },
    ...{ "User.repository": each("name", "hidden"), "Organization.repository": each("name", "vault") },
    team: each("slug", "thing"),
    ...Object.fromEntries(
      ["issue", "pullRequest", "issueOrPullRequest", "milestone"].map((name) => [
        `Repository.${name}`,
        each("number", 1, 2),
      ]),
    ),
    label: each("name", "thing"),
    context: each("name", "thing"),
    ref: each("qualifiedName", "main"),
    refs: each("refPrefix", "refs/tags/"),
    "Repository.object": each("expression", "main:README.md"),
    "Repository.release": each("tagName", "v1", "next"),
    "Repository.mergeQueue": each("branch", "queue"),
    compare: each("headRef", "HEAD"),
    file: each("path", "README.md"),
    isRequired: each("pullRequestNumber", 2),
  };
}

/** What a mutation's input is filled from. Those of rival/hidden, for the ids that the two have in common. */
export function inputValues({ instance, people }, { repositoryId, ...ids }, spareTip) {
  const id = (type, key) => nodeId(type, repositoryId, key);
  const idOf = (table, test) => {
    return instance.app.db.column(`SELECT id FROM ${table} WHERE repositoryId = ${repositoryId} AND ${test}`)[0];
  };
  const pull = (number) => id("PullRequest", idOf("issues", `number = ${number}`));
  const issueId = id("Issue", idOf("issues", "number = 1"));
  const labelId = id("Label", idOf("labels", "name = 'thing'"));
  const refId = id("Ref", "refs/heads/spare");
  return {
    ...{ name: "thing", title: "thing", body: "thing", message: "thing", content: "HEART", yes: true },
    ...{ issueId, subjectId: issueId, labelableId: issueId, assignableId: issueId, lockableId: issueId },
    ...{ repositoryId: nodeId("Repository", repositoryId), refId, committable: { id: refId }, oid: ids.sha, spareTip },
    ...{ labelId, labelIds: [labelId], milestoneId: id("Milestone", idOf("milestones", "number = 1")) },
    ...{ pullRequestId: pull(2), waitingPullId: pull(4), queuedPullId: pull(5), readyPullId: pull(6) },
    assigneeIds: [nodeId("User", people.admin.account.id)],
    commentId: id("IssueComment", ids.comment),
    replyId: id("PullRequestReviewComment", ids.reply),
    threadId: id("PullRequestReviewThread", ids.thread),
    pullRequestReviewId: id("PullRequestReview", ids.review),
    changed: ids.changed,
  };
}

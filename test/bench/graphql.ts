// npm run bench:graphql: what `gh pr list` costs the server over 100 pull requests, each with five checks and two reviews.
import { Caller } from "../support/caller.ts";
import { graphql, PULL_LIST } from "../support/graphql.ts";
import { serve } from "../support/served.ts";
import { scratchFolder } from "../support/shell.ts";
import { median, timed } from "./measure.ts";

const PULLS = 100;
const ROUNDS = 41;
const GOAL_MILLISECONDS = 50;

const job = { "runs-on": "ubuntu-latest", steps: [{ run: "true" }] };
const WORKFLOW = JSON.stringify({ on: "pull_request", jobs: { lint: job, test: job, build: job } });

await using folder = await scratchFolder();
await using server = await serve(folder.path);
const instance = { url: server.url, root: folder.path, uniqueName: (prefix) => prefix };
const callerNamed = async (name) =>
  new Caller(instance, { name }, await server.admin("create-token", name, "--all-scopes"));
const repository = await (await callerNamed("admin")).repository();
const reviewers = [];
for (const user of ["ada", "grace"]) {
  await server.admin("create-user", user);
  await repository.post("/api/repos/collaborators", { user, role: "write" });
  reviewers.push(repository.as(await callerNamed(user)));
}
const base = await repository.push({ ".github/workflows/ci.yml": WORKFLOW });
await repository.post("/api/repos/branch-protection", {
  branch: "main",
  required_approvals: 1,
  required_checks: ["test"],
});

for (let number = 1; number <= PULLS; number++) {
  const branch = `topic-${number}`;
  await repository.post("/api/repos/refs", { ref: `refs/heads/${branch}`, sha: base });
  const files = [{ path: branch, content: btoa(branch) }];
  const { commit: sha } = await repository.post("/api/repos/commits", { branch, head: base, message: branch, files });
  await repository.post("/api/repos/pulls", { title: `Add ${branch}`, head: branch });
  await repository.post("/api/repos/checks", { sha, name: "licences", state: "succeeded" });
  await repository.caller.post(`/api/v3/repos${repository.path}/statuses/${sha}`, {
    context: "preview",
    state: "success",
  });
  for (const reviewer of reviewers)
    await reviewer.post("/api/repos/pulls/reviews", { number, verdict: "approved", body: "Good." });
}

// On loopback, and without parsing the answer, nearly all of a request's time is the server's.
const query = PULL_LIST.replace("REPO", `repository(owner: "admin", name: "${repository.name}")`);
const ask = async () => (await repository.caller.request("POST", "/api/graphql", { query })).bytes();
const times = [];
for (let round = 0; round < ROUNDS; round++) times.push(await timed(ask));

const { nodes } = (await graphql(repository, PULL_LIST)).repository.pullRequests;
const checksOf = (pull) => pull.statusCheckRollup.nodes[0].commit.statusCheckRollup.contexts.nodes;
const whole = nodes.filter((pull) => checksOf(pull).length === 5 && pull.reviews.nodes.length === 2);
if (whole.length !== PULLS) throw new Error("The answer is not the whole list.");
const [first, second] = times.map(Math.round);
const size = (await ask()).length >> 10;
console.log(
  `first ${first} ms, which loads GraphQL; second ${second} ms; median ${median(times).toFixed(0)} ms; ${size} KiB`,
);
if (median(times) > GOAL_MILLISECONDS) process.exitCode = 1;

import { expect, test } from "bun:test";
import { octokitFor, statusOf } from "../support/octokit.ts";
import { Project, WORKFLOW, workflow } from "../support/project.ts";
import { runnerFor, sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();

const choose = (project, default_token) => project.post("/api/repos/workflows/settings", { default_token });
const chooseForAll = (default_token) =>
  shared.instance.admin.post("/api/workflows/settings", { owner: "acme", default_token });

async function grantedTo(project, number) {
  const [{ id }] = (await project.run(number)).jobs;
  return (await project.get("/api/repos/workflow-runs/permissions", { job: id })).granted;
}

test.each([
  ["unset", "unset", "read"],
  ["unset", "write", "write"],
  ["write", "unset", "write"],
  ["write", "read", "read"],
  ["read", "write", "read"],
])("with %s for the owner and %s for the repository, a job's token can %s", async (owners, own, level) => {
  const project = await Project.create(shared.instance);
  const runner = await runnerFor(project);
  await choose(project, own);
  await chooseForAll(owners);
  await project.start(workflow("push"));
  const { GITHUB_TOKEN } = (await runner.claim()).contexts.secrets;
  expect(await statusOf(octokitFor(project, GITHUB_TOKEN).issues.create({ title: "Hello" }))).toBe(
    level === "write" ? 201 : 403,
  );
  const { actions } = octokitFor(project);
  const { data } = await actions.getGithubActionsDefaultWorkflowPermissionsRepository();
  expect(data.default_workflow_permissions).toBe(level);
  const change = actions.setGithubActionsDefaultWorkflowPermissionsRepository({
    default_workflow_permissions: "write",
  });
  expect(await statusOf(change)).toBe(owners === "read" ? 409 : 204);
  await chooseForAll("unset");
});

test("a re-run has the choice of its own time, and never an identity token", async () => {
  const project = await Project.create(shared.instance, { [WORKFLOW]: workflow("push") });
  await choose(project, "write");
  expect(await grantedTo(project, 1)).toEqual({ contents: "read" });
  await project.post("/api/repos/workflow-runs/cancel", { number: 1 });
  await project.post("/api/repos/workflow-runs/rerun", { number: 1 });
  const granted = await grantedTo(project, 1);
  expect([granted.contents, granted["id-token"]]).toEqual(["write", undefined]);
});

test("no run that a fork sets off gets it", async () => {
  const { instance } = shared;
  const files = { [WORKFLOW]: workflow(["pull_request", "pull_request_target"]) };
  const project = await Project.create(instance, files, { isPrivate: false });
  await project.post("/api/repos/workflows/settings", { default_token: "write", fork_run_approval: "never" });
  const outsider = instance.user("outsider");
  await (await project.forkedBy(outsider)).change("topic", { "a.txt": "1\n" });
  await project.as(outsider).post("/api/repos/pulls", { title: "Fork", head: "outsider:topic" });
  await project.propose("own", { "b.txt": "1\n" });
  const levels = await Promise.all([1, 2, 3, 4].map(async (number) => (await grantedTo(project, number)).contents));
  expect(levels).toEqual(["read", "read", "write", "write"]);
});

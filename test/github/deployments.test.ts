// Secrets, variables, environments and deployments, through Octokit.
import { expect, test } from "bun:test";
import { octokitFor, seal, statusOf } from "../support/octokit.ts";
import { job, runnerFor, script, sharedInstance, workflow } from "../support/scene.ts";
import { restDescription } from "./description.ts";

const shared = sharedInstance();

async function setUp() {
  const repository = await shared.instance.repository();
  return { repository, github: octokitFor(repository) };
}

test("a sealed secret reaches a job, and a box that was sealed for another repository does not open", async () => {
  const [{ repository, github }, other] = [await setUp(), await setUp()];
  const sealed = await seal((await github.actions.getRepoPublicKey()).data, "päss word");
  const set = (client, fields) => statusOf(client.actions.createOrUpdateRepoSecret({ secret_name: "key", ...fields }));
  expect([await set(github, sealed), await set(github, sealed)]).toEqual([201, 204]);
  const { key_id } = (await other.github.actions.getRepoPublicKey()).data;
  expect([await set(other.github, sealed), await set(other.github, { ...sealed, key_id })]).toEqual([422, 422]);

  const runner = await runnerFor(repository);
  await repository.start(workflow({ use: script("true", { env: { KEY: "${{ secrets.KEY }}" } }) }));
  expect((await runner.claim()).contexts.secrets.KEY).toBe("päss word");
});

test("a variable is created once, and renamed whole or not at all", async () => {
  const { github } = await setUp();
  const create = (name) => statusOf(github.actions.createRepoVariable({ name, value: name }));
  expect([await create("one"), await create("ONE"), await create("two")]).toEqual([201, 409, 201]);
  const rename = (name) => statusOf(github.request("PATCH /repos/{owner}/{repo}/actions/variables/one", { name }));
  expect([await rename("two"), await rename("3"), await rename("three")]).toEqual([409, 422, 204]);
  const { variables } = (await github.actions.listRepoVariables()).data;
  expect(variables.map(({ name, value }) => `${name}=${value}`)).toEqual(["THREE=one", "TWO=two"]);
});

test("a reviewer approves a pending deployment, and a policy without patterns lets nothing deploy", async () => {
  const { repository, github } = await setUp();
  const reviewer = shared.instance.user("reviewer");
  await github.repos.addCollaborator({ username: "reviewer" });
  const { data: environment } = await github.repos.createOrUpdateEnvironment({
    environment_name: "live",
    reviewers: [{ type: "User", id: reviewer.account.id }],
    deployment_branch_policy: { protected_branches: false, custom_branch_policies: true },
  });
  await repository.start(workflow({ deploy: job({ environment: "live" }) }));
  expect((await repository.run(1)).state).toBe("failed");

  await github.repos.createDeploymentBranchPolicy({ environment_name: "live", name: "main" });
  await repository.push({ "more.txt": "more" });
  const run_id = (await repository.run(2)).id;
  const asReviewer = octokitFor(repository, reviewer.token);
  const { data: pending } = await asReviewer.actions.getPendingDeploymentsForRun({ run_id });
  expect(pending).toMatchObject([{ environment: { name: "live" }, current_user_can_approve: true }]);
  const description = await restDescription();
  expect(description.faultsOf({ $ref: "pending-deployment" }, pending[0])).toEqual([]);
  expect(description.faultsOf({ $ref: "environment" }, environment)).toEqual([]);

  const review = { run_id, environment_ids: [environment.id], state: "approved", comment: "Go" };
  expect(await statusOf(github.actions.reviewPendingDeploymentsForRun(review))).toBe(403);
  await asReviewer.actions.reviewPendingDeploymentsForRun(review);
  expect((await repository.run(2)).jobs[0].state).toBe("queued");
});

test("a job with the permission asks for a deployment and reports on it, and a success ends the one before", async () => {
  const { repository } = await setUp();
  const runner = await runnerFor(repository);
  await repository.start(workflow({ deploy: job({ permissions: { deployments: "write" } }) }));
  const github = octokitFor(repository, (await runner.claim()).contexts.secrets.GITHUB_TOKEN);
  // Its own check has not finished.
  expect(await statusOf(github.repos.createDeployment({ ref: "main" }))).toBe(409);

  const deploy = async () => {
    const { data } = await github.repos.createDeployment({ ref: "main", required_contexts: [], payload: { size: 2 } });
    expect(data).toMatchObject({ environment: "production", payload: { size: 2 } });
    await github.repos.createDeploymentStatus({
      deployment_id: data.id,
      state: "success",
      environment_url: "https://example.com",
    });
    return { deployment_id: data.id };
  };
  const [first, second] = [await deploy(), await deploy()];
  expect((await github.repos.listDeploymentStatuses(first)).data.map(({ state }) => state)).toEqual([
    "inactive",
    "success",
  ]);
  const { deployments } = await repository.get("/api/repos/deployments");
  expect(deployments).toMatchObject([{ state: "active", url: "https://example.com" }, { state: "replaced" }]);
  expect(await statusOf(github.repos.deleteDeployment(second))).toBe(422);
  expect(await statusOf(github.repos.deleteDeployment(first))).toBe(204);
});

import { afterAll, beforeAll, expect, test } from "bun:test";
import { Caller } from "../support/caller.ts";
import { Instance } from "../support/instance.ts";
import { octokitFor, statusOf } from "../support/octokit.ts";
import { ToolkitJob } from "../support/toolkit.ts";

let instance;
let stub;
beforeAll(async () => {
  instance = await Instance.start();
  stub = await instance.stubRunner({ labels: ["stub"], capacity: 100, isolation: "sandbox" });
});
afterAll(() => instance.stop());

const jobWith = (permissions) => {
  return `{ runs-on: stub, steps: [{ run: x }]${permissions ? `, permissions: ${permissions}` : ""} }`;
};

async function claimWith(ofWorkflow, ofJob) {
  const repository = await instance.repository();
  await repository.start(
    `on: push\n${ofWorkflow ? `permissions: ${ofWorkflow}` : ""}\njobs: { only: ${jobWith(ofJob)} }`,
  );
  return { repository, job: await stub.claim() };
}

/** What the job's token turns out to be able to do. */
async function powersOf(repository, { contexts: { github } }) {
  const { repos, issues, git } = octokitFor(repository, github.token).rest;
  const asJob = repository.as(new Caller(instance, undefined, github.token));
  const attempts = {
    read: () => repos.getReadme(),
    push: () => git.createRef({ ref: `refs/tags/${instance.uniqueName("tag")}`, sha: github.sha }),
    issue: () => issues.create({ title: "From a job" }),
    status: () => repos.createCommitStatus({ sha: github.sha, state: "success" }),
    administer: () => asJob.post("/api/repos/update", { description: "Mine" }),
    secrets: () => asJob.post("/api/repos/secrets", { name: "A", value: "a value" }),
  };
  const results = await Promise.allSettled(Object.values(attempts).map((attempt) => attempt()));
  return Object.keys(attempts).filter((_, index) => results[index].status === "fulfilled");
}

test.each([
  ["only reads by default", "", "", ["read"]],
  ["has nothing for an empty block", "{}", "", []],
  ["has exactly what is listed", "{ issues: write }", "", ["issue"]],
  ["takes the job's block in place of the workflow's", "{ contents: write }", "{ statuses: write }", ["status"]],
  ["only reads with read-all", "read-all", "", ["read"]],
  ["does not administer with write-all", "write-all", "", ["read", "push", "issue", "status"]],
])("the token %s", async (_name, ofWorkflow, ofJob, powers) => {
  const { repository, job } = await claimWith(ofWorkflow, ofJob);
  expect(await powersOf(repository, job)).toEqual(powers);
});

test("it works on one repository, starts no runs, and dies with the job", async () => {
  const { repository, job } = await claimWith("write-all");
  const { token } = job.contexts.github;
  await powersOf(repository, job);
  expect(await repository.runs()).toHaveLength(1);
  expect(await statusOf(octokitFor(await instance.repository(), token).rest.repos.get())).toBe(404);
  await stub.report(job);
  expect(await statusOf(octokitFor(repository, token).rest.repos.get())).toBe(401);
});

test("the run's page shows what was granted, and what has no equivalent", async () => {
  const { repository } = await claimWith("{ issues: write, packages: write }");
  const { document } = await (await instance.admin.browse()).open(`${repository.path}/run/1`);
  expect(document.querySelector(".permissions summary").textContent).toContain("issues: write 1 with no equivalent");
  expect(document.querySelector(".permissions code").textContent).toBe("packages: write");
});

test.each([
  ["no more than its uploader", "write-all", ["issue"]],
  ["its uploader's, not the workflow's, if it says nothing", "", ["issue"]],
  ["less if it asks for less", "{}", []],
])("an uploaded job has %s", async (_name, asked, powers) => {
  const { repository, job } = await claimWith("write-all", "{ issues: write }");
  await stub.send("jobs", job.credential, { id: "one", text: `jobs: { added: ${jobWith(asked)} }` });
  await stub.report(job);
  expect(await powersOf(repository, await stub.claim())).toEqual(powers);
});

test("a run that pull_request_target triggers cannot write to the cache either", async () => {
  const repository = await instance.repository();
  await repository.push({
    ".github/workflows/first.yml":
      "on: pull_request_target\njobs: { next: { reviewos: { trigger: { workflow: second.yml } } } }",
    ".github/workflows/second.yml": `on: workflow_dispatch\njobs: { only: ${jobWith()} }`,
  });
  await repository.push({}, { ref: "refs/heads/topic" });
  await repository.post("/api/repos/pulls", { title: "Change", head: "topic" });
  await instance.quiet();
  const job = await ToolkitJob.claim(stub);
  expect(job.assignment.contexts.github.event_name).toBe("workflow_dispatch");
  await expect(job.save("key", "poison")).rejects.toThrow("cache write denied");
});

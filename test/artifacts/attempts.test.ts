// What the jobs of one attempt leave behind, and which later attempts have it.
import { expect, test } from "bun:test";
import { job, runnerFor, sharedInstance, workflow } from "../support/scene.ts";
import { ToolkitJob } from "../support/toolkit.ts";

const shared = sharedInstance();
const RUNS = "/api/repos/workflow-runs";
const LOOSE = "_apis/pipelines/workflows/1/artifacts";

/** A run of `build` and then `test`, of which `build` is held. */
async function started(jobs = { build: job(), test: job({ needs: "build" }) }) {
  const repository = await shared.instance.repository();
  const runner = await runnerFor(repository, { capacity: 10 });
  await repository.start(workflow(jobs));
  const claim = () => ToolkitJob.claim(runner);
  const rerun = async (scope) => {
    await repository.post(`${RUNS}/rerun`, { number: 1, scope });
    return claim();
  };
  const listed = async (attempt) => {
    const { artifacts } = await repository.get(`${RUNS}/artifacts`, { number: 1, attempt });
    const read = ({ id }) => repository.get("/api/repos/artifacts/download", { artifact: id });
    return Object.fromEntries(await Promise.all(artifacts.map(async (one) => [one.name, await read(one)])));
  };
  return { repository, claim, rerun, listed, build: await claim() };
}

async function failedOnce() {
  const scene = await started();
  await scene.build.upload("site", "built once");
  await scene.build.end();
  const test = await scene.claim();
  await test.upload("report", "red");
  await test.upload("screenshot", "a crash");
  await test.end("failed");
  return scene;
}

async function seenBy(held) {
  const { artifacts } = await held.twirp("ArtifactService/ListArtifacts");
  const read = async ({ name }) => {
    const { signed_url } = await held.twirp("ArtifactService/GetSignedArtifactURL", { name });
    return [name, await (await fetch(signed_url)).text()];
  };
  return Object.fromEntries(await Promise.all(artifacts.map(read)));
}

const FIRST = { site: "built once", report: "red", screenshot: "a crash" };

test("re-running all jobs starts with no artifacts, and each attempt's page keeps its own", async () => {
  const { repository, rerun, claim, listed } = await failedOnce();
  const build = await rerun("all");
  expect(await seenBy(build)).toEqual({});
  await expect(build.runner.send("artifacts/download", build.assignment.credential, { name: "site" })).rejects.toThrow(
    "404",
  );
  await build.upload("site", "built twice");
  await build.end();
  await (await claim()).end("failed");
  expect([await listed(1), await listed()]).toEqual([FIRST, { site: "built twice" }]);
  expect(await seenBy(await rerun("failed"))).toEqual({ site: "built twice" });

  const visitor = await shared.instance.admin.browse();
  const { document } = await visitor.open(`${repository.path}/run/1?attempt=1`);
  const link = (text) => [...document.querySelectorAll("a")].find((a) => a.textContent === text).getAttribute("href");
  const [site, all, tar] = ["site", "Show all", "Download all"].map(link);
  expect((await visitor.open(site)).html).toBe("built once");
  expect((await visitor.open(all)).text).toContain("screenshot");
  expect((await visitor.open(tar)).html).toContain("a crash");
  await expect(listed(4)).rejects.toThrow("no attempt 4");
});

test("re-running what failed carries artifacts forward, and overwriting one leaves the earlier attempt's", async () => {
  const { rerun, listed } = await failedOnce();
  const test = await rerun("failed");
  expect(await seenBy(test)).toEqual(FIRST);
  await test.upload("report", "green");
  expect(await listed()).toEqual({ site: "built once", report: "green" });

  await test.twirp("ArtifactService/DeleteArtifact", { name: "site" });
  await test.upload("site", "overwritten");
  await test.twirp("ArtifactService/DeleteArtifact", { name: "report" });
  expect(await seenBy(test)).toEqual({ site: "overwritten", screenshot: "a crash" });
  expect(await listed(1)).toEqual(FIRST);
});

test("an artifact that is sent file by file is added to by a partial re-run, and begun again by a whole one", async () => {
  const { build, claim, rerun } = await started();
  const send = async (held, path) => {
    const { fileContainerResourceUrl: url } = await held.send("POST", LOOSE, { Name: "parts" });
    await held.request("PUT", `${url}?itemPath=parts/${path}`, {
      body: "x",
      headers: { "content-range": "bytes 0-0/1" },
    });
    await held.send("PATCH", `${LOOSE}?artifactName=parts`, {});
    const { value } = await held.send("GET", `${url}?itemPath=parts`);
    await held.end(held.assignment.name === "test" ? "failed" : "succeeded");
    return value.map((file) => file.path.slice("parts/".length)).join();
  };
  await send(build, "a");
  expect(await send(await claim(), "b")).toBe("a,b");
  expect(await send(await rerun("failed"), "c")).toBe("a,b,c");
  expect(await send(await rerun("all"), "d")).toBe("d");
});

test("metadata follows the same rule", async () => {
  const { repository, build, rerun } = await started({ build: job() });
  const ask = async (held, message) => {
    return (await held.runner.send("metadata", held.assignment.credential, { key: "owner", ...message })).value;
  };
  await ask(build, { action: "set", value: "first", expected: null });
  await build.end("failed");
  const partial = await rerun("failed");
  expect(await ask(partial, { action: "get" })).toBe("first");
  await partial.end("failed");
  expect(await ask(await rerun("all"), { action: "set", value: "third", expected: null })).toBe("third");
  expect([(await repository.run(1, 1)).metadata, (await repository.run(1)).metadata]).toEqual([
    { owner: "first" },
    { owner: "third" },
  ]);
});

test("an event that one attempt left unused does not let the next through", async () => {
  const wait = { needs: "build", reviewos: { await: { event: "verified", timeout: "1h" } } };
  const { repository, build, rerun } = await started({ build: job(), wait });
  await repository.post(`${RUNS}/event`, { number: 1, event: "verified" });
  await build.end("failed");
  await (await rerun("all")).end();
  expect((await repository.run(1)).states.wait).toBe("paused");
});

import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { Instance } from "../support/instance.ts";
import { Project } from "../support/project.ts";
import { FOLDER, job, workflow } from "../support/scene.ts";
import { lacks, sh } from "../support/shell.ts";
import { composite, Upstream, workflowUsing } from "../support/upstream.ts";
import { Visitor } from "../support/visitor.ts";
import { betweenOrganisations, newUser, organisationOf, projectOf, transfer } from "./owners.ts";
import { sshUser } from "./ssh-user.ts";

let instance, upstream;
beforeAll(async () => {
  upstream = await Upstream.create();
  instance = await Instance.start({ ...upstream.settings, ssh_listen: "127.0.0.1:0" });
  instance.startRunner();
});
afterAll(() => Promise.all([instance.stop(), upstream[Symbol.asyncDispose]()]));

const renameOrganisation = ({ founder, from }) => {
  return founder.post("/api/organisations/rename", { organisation: from, name: `${from}-new` });
};

const MOVES = {
  "a transfer": ({ project, to }) => transfer(project, to),
  "a rename": ({ project }) => project.post("/api/repos/rename", { name: "renamed" }),
  "its owner's rename": renameOrganisation,
};

async function presentPath(project) {
  const { owner, name } = (await project.get("/api/repos/show")).repository;
  return `/${owner}/${name}`;
}

function ask(path, { token, method = "GET" } = {}) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  return fetch(instance.url + path, { method, headers, redirect: "manual" });
}

test.each(Object.keys(MOVES))("after %s, every door over HTTP answers at the old address", async (move) => {
  const scene = await betweenOrganisations(instance, undefined, { isPrivate: false });
  const { project, founder } = scene;
  const old = project.path;
  await project.post("/api/repos/issues", { title: "First" });
  const release = await founder.post(`/api/v3/repos${old}/releases`, { tag_name: "v1" });
  await MOVES[move](scene);
  const present = await presentPath(project);
  expect(present).not.toBe(old);

  await project.commit({ [`${FOLDER}/ci.yml`]: workflow({ test: job() }), "a.txt": "moved" });
  const pushed = await project.tryPush("main");
  expect(pushed.stderr).toContain(`${old.slice(1)} has moved to ${instance.url}${present}`);
  expect((await project.reaches(1)).state).toBe("succeeded");
  expect(await project.tip()).toBe(await project.git("rev-parse", "HEAD"));

  const page = await ask(`${old}/issues?state=all`);
  expect([page.status, page.headers.get("location")]).toEqual([301, `${present}/issues?state=all`]);
  expect(page.headers.get("cache-control")).toBe("no-store");
  expect(await (await ask(`${old}/raw/main/a.txt`)).text()).toBe("moved");
  expect(await project.get("/api/repos/badge", { workflow: "ci.yml" })).toContain("passing");

  const read = await ask(`/api/v3/repos${old}/issues?page=1`);
  expect([read.status, read.headers.get("location")]).toEqual([301, `/api/v3/repos${present}/issues?page=1`]);
  expect((await ask(`/api/v3/repos${old}/issues`, { token: founder.token, method: "POST" })).status).toBe(307);
  expect((await founder.post(`/api/v3/repos${old}/issues`, { title: "Second" })).number).toBe(2);
  await founder.post(`/api/v3/repos${old}/releases/${release.id}/assets?name=a.json`, { a: 1 });
  expect(await (await ask(`${old}/releases/download/v1/a.json`)).text()).toBe('{"a":1}');

  const other = await founder.repository({ isPrivate: false });
  await other.post("/api/repos/issues", { title: "Elsewhere", body: `See ${old.slice(1)}#1` });
  await instance.quiet();
  expect((await new Visitor(instance.url).open(`${old}/issues/1`)).text).toContain("Elsewhere");
  expect((await founder.get("/api/search/issues", { q: `repo:${old.slice(1)}` })).issues).toHaveLength(2);
});

describe.skipIf(lacks("git-lfs", "ssh"))("SSH and LFS", () => {
  test("work at the first address of a chain of all three moves", async () => {
    const scene = await betweenOrganisations(instance);
    const { project, founder } = scene;
    for (const move of Object.values(MOVES)) await move(scene);
    const key = await sshUser(founder);
    await project.git("lfs", "install", "--local");
    await project.git("lfs", "track", "*.bin");
    await project.commit({ "ssh.bin": "by SSH" });
    expect((await key.git(project.tree, "push", key.remote(project), "main")).status).toBe(0);
    await project.commit({ "http.bin": "by HTTP" });
    expect((await project.tryPush("main")).status).toBe(0);

    const filters = ["-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true"];
    await sh(["git", "clone", ...filters, project.remote, "by-http"], { cwd: instance.root });
    await key.git(instance.root, "clone", ...filters, key.remote(project), "by-ssh");
    expect(await Bun.file(join(instance.root, "by-http/ssh.bin")).text()).toBe("by SSH");
    expect(await Bun.file(join(instance.root, "by-ssh/http.bin")).text()).toBe("by HTTP");
  });
});

test("every address of a chain leads to the end, also once it has moved back", async () => {
  const { project, founder, to } = await betweenOrganisations(instance);
  const second = await transfer(project, to, { name: "second" });
  const third = await transfer(second, founder.name);
  expect(await Promise.all([project, second].map(presentPath))).toEqual([third.path, third.path]);
  await transfer(third, project.owner, { name: project.name });
  for (const each of [project, second, third]) expect(await presentPath(each)).toBe(project.path);
  expect((await (await founder.browse()).open(third.path)).path).toBe(project.path);
});

test("somebody who cannot read it learns nothing, and the old owner can neither push there nor take the address", async () => {
  const giver = newUser(instance);
  const project = await projectOf(giver, giver.name);
  const moved = await transfer(project.as(instance.admin), await organisationOf(newUser(instance)));
  const visitor = await giver.browse();
  const answersAbout = async (name) => {
    const path = `/${giver.name}/${name}`;
    const paths = [
      `/api/v3/repos${path}`,
      `/api/repos/show?owner=${giver.name}&repo=${name}`,
      `${path}/raw/main/README.md`,
    ];
    const answers = await Promise.all(paths.flatMap((each) => [ask(each), ask(each, giver)]));
    const texts = await Promise.all(answers.map(async (answer) => `${answer.status} ${await answer.text()}`));
    return [...texts, (await visitor.open(path)).html].join().replaceAll(name, "NAME");
  };
  expect(await answersAbout(project.name)).toBe(await answersAbout("never-was"));

  const pushed = await project.tryPush("main");
  expect([pushed.status, pushed.stderr.includes(moved.owner)]).toEqual([128, false]);
  const spare = await giver.repository();
  for (const take of [
    () => giver.post("/api/repos", { repo: project.name }),
    () => spare.post("/api/repos/rename", { name: project.name }),
    () => spare.post("/api/repos/forks", { name: project.name }),
    () => giver.post("/api/repos/mirror", { repo: project.name, url: `${instance.url}/no/source` }),
  ]) {
    await expect(take()).rejects.toThrow(`409 ${project.path.slice(1)} is reserved`);
  }
  expect((await giver.get("/api/repos", { owner: giver.name })).repositories).toHaveLength(1);
});

test("the moved repository's administrator can give the old address up, and it does not come back", async () => {
  const { project, founder, from, to } = await betweenOrganisations(instance);
  await transfer(project, to);
  await founder.post("/api/repos", { owner: from, repo: project.name });
  expect(await presentPath(project)).toBe(project.path);
  await project.post("/api/repos/delete", { confirm: project.path.slice(1) });
  await expect(presentPath(project)).rejects.toThrow("404");
});

test("uses:, called workflows and triggers follow old addresses, and never reach the host's namesake", async () => {
  const says = (place) => composite(`{ run: echo FROM=${place}, shell: bash }`);
  const scene = await betweenOrganisations(instance);
  const { project: app, founder, from, to } = scene;
  const tool = await projectOf(founder, from, {
    ...says("instance"),
    [`${FOLDER}/called.yml`]: workflow({ build: job() }, { on: "workflow_call" }),
    [`${FOLDER}/deploy.yml`]: workflow({ deploy: job() }, { on: "workflow_dispatch" }),
  });
  const address = tool.path.slice(1);
  await tool.git("push", "--quiet", tool.remote, "HEAD:refs/tags/v1");
  await upstream.publish(address, says("host"));
  const everyKind = workflow({
    action: job({ steps: [{ uses: `${address}@v1` }] }),
    call: { uses: `${address}/${FOLDER}/called.yml@v1` },
    trigger: { reviewos: { trigger: { workflow: "deploy.yml", repository: address, await: true } } },
  });
  const expectToWork = async (project) => {
    const { state, logs } = await project.finish(everyKind);
    expect([state, logs.match(/^FROM=.*/gm)]).toEqual(["succeeded", ["FROM=instance"]]);
  };

  await renameOrganisation(scene);
  await expectToWork(app);

  await transfer(app, to);
  const leftBehind = await app.finish(workflowUsing(`${address}@v1`));
  expect(leftBehind.jobs[0].reason).toContain(`There is no repository ${address} here`);

  await transfer(tool, to);
  await expectToWork(app);
  const { name, tree } = await founder.repository({ owner: to });
  await expectToWork(new Project(founder, to, name, tree));
});

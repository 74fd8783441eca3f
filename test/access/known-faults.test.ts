// Faults that other forges have had, where no walk of the routes would show them.
import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { createZipArchive, ZipEntry } from "node:zlib";
import { HOUR } from "../../src/common/time.ts";
import { Person } from "../cli/terminal.ts";
import { Instance } from "../support/instance.ts";
import { Project } from "../support/project.ts";
import { FOLDER, job, runnerFor, scene, script, sharedInstance, workflow } from "../support/scene.ts";
import { sh } from "../support/shell.ts";
import { ToolkitJob } from "../support/toolkit.ts";

const shared = sharedInstance({ lease_seconds: 86_400 });

test("a branch, a tag and a file named like git's options are only names, from the push to the checkout", async () => {
  await using instance = await Instance.start();
  instance.startRunner();
  const planted = join(instance.root, "planted");
  const branch = `--output=${planted}`;
  const tag = `--upload-pack=${planted}`;
  const file = "--output=planted";
  const steps = [{ uses: "actions/checkout@v4", with: { "fetch-depth": 0 } }, { run: `cat ./${file}` }];
  const text = workflow(
    { test: job({ steps }) },
    { on: { push: { "branches-ignore": "main", tags: "**" }, pull_request: {} } },
  );
  const project = await Project.create(instance, { [`${FOLDER}/ci.yml`]: text });
  await project.push({ [file]: "its own text\n" }, { ref: `refs/heads/${branch}` });
  await project.tryPush(`HEAD:refs/tags/${tag}`);
  await project.post("/api/repos/pulls", { title: "Odd", head: branch });

  // Git will not make a local branch of such a name.
  expect(await project.logs(await project.reaches(1))).toContain("is not a valid branch name");
  for (const number of [2, 3]) expect(await project.logs(await project.reaches(number))).toContain("its own text");
  expect(await project.get("/api/repos/raw", { ref: branch, path: file })).toBe("its own text\n");
  expect((await project.get("/api/repos/commits", { ref: tag, path: file })).commits).toHaveLength(1);
  await project.get("/api/repos/archive", { ref: branch });
  await project.merge({ number: 1 }, { method: "rebase" });
  expect(
    readdirSync(instance.root, { recursive: true }).filter(
      (path) => /(^|\/)planted$/.test(path) && !path.includes("refs/"),
    ),
  ).toEqual([]);
});

describe("an artifact's zip", () => {
  const file = (name, options) => ZipEntry.createSync(name, Buffer.from("text"), options);

  /** Downloads it as a person does, into `out` in a folder of their own. */
  async function download(entries) {
    const { instance, repository, runner } = await scene(shared, { labels: ["stub"] });
    await (await ToolkitJob.push(runner, repository)).upload("site", await buffer(createZipArchive(entries)));
    const person = new Person(join(instance.root, instance.uniqueName("home")));
    mkdirSync(person.cwd);
    const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: instance.admin.token };
    const outcome = await person.tries(`ci download --dir out -R acme/${repository.name}`, { env });
    return { ...outcome, cwd: person.cwd, written: readdirSync(person.cwd, { recursive: true }).sort() };
  }

  test("is unpacked under its name, with no mode but the executable one", async () => {
    const { stderr, written, cwd } = await download([file("bin/run", { mode: 0o4777 }), file("index.html")]);
    expect([stderr, ...written]).toEqual([
      "",
      "out",
      "out/site",
      "out/site/bin",
      "out/site/bin/run",
      "out/site/index.html",
    ]);
    expect(statSync(join(cwd, "out/site/bin/run")).mode & 0o7122).toBe(0o100);
    expect(readFileSync(join(cwd, "out/site/index.html"), "utf8")).toBe("text");
  });

  test.each([
    ["climbs out", () => [file("fine"), file("../../../up")], "a path outside its folder"],
    ["climbs out as Windows would", () => [file("a\\..\\..\\up")], "a path outside its folder"],
    ["names a whole path", () => [file(join(shared.instance.root, "up"))], "a path outside its folder"],
    ["writes through a link", () => [ZipEntry.createSymlink("link", "../../.."), file("link/up")], "a symbolic link"],
  ])("that %s is refused whole", async (_name, entries, cause) => {
    expect(await download(entries())).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(cause),
      written: ["out"],
    });
  });
});

test.each([
  [
    "a link and then a folder of the same name",
    (link, folder) => `120000 blob ${link}\tout\n040000 tree ${folder}\tout\n`,
  ],
  ["a folder named ..", (_link, folder) => `040000 tree ${folder}\t..\n`],
])("a commit with %s writes nothing outside the runner's copy of it", async (_name, entries) => {
  await using instance = await Instance.start();
  instance.startRunner();
  const repository = await instance.repository();
  const git = (input, ...args) => sh(["git", ...args], { cwd: repository.tree, input });
  const blob = (text) => git(text, "hash-object", "-w", "--stdin");
  const steps = [{ uses: "$/tool" }];
  const tool = { "tool/action.yml": "runs: { using: composite, steps: [] }" };
  await repository.commit({
    [`${FOLDER}/ci.yml`]: workflow({ test: job({ steps, reviewos: { checkout: false } }) }),
    ...tool,
  });
  const folder = await git(`100644 blob ${await blob("text")}\tplanted\n`, "mktree");
  const tree = await git(`${await git("", "ls-tree", "HEAD")}\n${entries(await blob("../.."), folder)}`, "mktree");
  await repository.tryPush(`${await git("", "commit-tree", "-p", "HEAD", "-m", "Odd", tree)}:refs/heads/main`);

  await repository.reaches(1);
  const found = await sh(["find", instance.root, "-name", "planted"]);
  expect(found.split("\n").filter((path) => path && !/\/actions\/[\da-f]{40}\//.test(path))).toEqual([]);
});

test("a signed address opens one thing, for an hour, on one server, and cannot be altered", async () => {
  await using instance = await Instance.start({ lease_seconds: 86_400 });
  const { repository, runner } = await scene({ instance }, { labels: ["stub"] });
  const holder = await ToolkitJob.push(runner, repository);
  for (const name of ["first", "second"]) await holder.upload(name, name);
  const { signed_url: address } = await holder.twirp("ArtifactService/GetSignedArtifactURL", { name: "first" });
  const signature = new URL(address).searchParams.get("sig");
  expect(Buffer.from(signature, "base64url").length).toBeGreaterThanOrEqual(32);
  expect(await (await fetch(address)).text()).toBe("first");

  const altered = [
    address.replace("/1?", "/2?"),
    address.replace("/artifacts/1/", "/caches/"),
    address.replace("until=", "until=9"),
    address.replace(signature, ""),
    address.replace(signature, signature.slice(0, -2)),
    address.replace(instance.url, shared.instance.url),
  ];
  for (const each of altered) expect([each, (await fetch(each)).status]).toEqual([each, 403]);
  instance.skipTime(HOUR);
  expect(await (await fetch(address)).text()).toContain("expired");
});

test("a runner can do nothing to a job that it does not hold, even one that it once did", async () => {
  await using instance = await Instance.start();
  const repository = await instance.repository();
  const first = await instance.stubRunner();
  const second = await instance.stubRunner();
  await repository.start(workflow({ test: job() }));
  const lost = await first.claim();
  const { variables } = await first.send("toolkit", lost.credential);
  const former = Object.assign(new ToolkitJob(), { variables });
  const { signed_upload_url: upload } = await former.twirp("ArtifactService/CreateArtifact", { name: "site" });
  await instance.passTime(61_000);
  const held = await second.claim();

  const lines = { id: held.id, job: held.id, chunk: 0, blocks: [{ step: 1, at: 0, kind: "output", text: "forged\n" }] };
  await expect(first.send("logs", lost.credential, lines)).rejects.toThrow("409");
  await expect(first.send("logs", first.token, lines)).rejects.toThrow("401");
  await first.report(lost, "succeeded", { id: held.id, job: held.id }).catch(String);
  await first.send("leave", first.token, { stage: "draining", hand_back: [held.id] });
  await expect(former.upload("site", "forged")).rejects.toThrow("401");
  expect((await fetch(upload, { method: "PUT", body: "forged" })).ok).toBe(false);

  const run = await repository.run(1);
  expect(run.jobs).toMatchObject([{ id: held.id, state: "running", runner: second.name }]);
  expect(await repository.logs(run)).not.toContain("forged");
});

test("a fork's job is not handed the private repository whose workflow it calls", async () => {
  const { instance } = shared;
  const library = await instance.repository();
  await library.push({ [`${FOLDER}/build.yml`]: workflow({ build: script("make") }, { on: "workflow_call" }) });
  const call = { uses: `acme/${library.name}/${FOLDER}/build.yml@main` };
  const project = await Project.create(
    instance,
    { [`${FOLDER}/ci.yml`]: workflow({ call }, { on: "pull_request" }) },
    { isPrivate: false },
  );
  const runner = await runnerFor(project, { isolation: "sandbox" });
  const source = async () => {
    const headers = { authorization: `Bearer ${(await runner.claim()).credential}`, "reviewos-protocol": "1" };
    return (await fetch(`${instance.url}/api/runner/source`, { method: "POST", headers })).text();
  };
  await project.propose("own", { a: "" });
  expect(await source()).toContain("README.md");

  const fork = await project.forkedBy(instance.user("outsider"));
  await fork.change("theirs", { b: "" });
  await project.as(fork.caller).post("/api/repos/pulls", { title: "Theirs", head: "outsider:theirs" });
  await project.post("/api/repos/workflow-runs/approve-fork", { number: 2 });
  expect(await source()).toContain("is private, so a fork's job cannot");
});

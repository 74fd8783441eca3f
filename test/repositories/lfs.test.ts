import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { createHash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { HOUR } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { Repository } from "../support/repository.ts";
import { lacks, sh } from "../support/shell.ts";
import { sshUser } from "./ssh-user.ts";

const MIB = 1024 * 1024;
const FILTERS = ["-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.required=true"];
const oidOf = (bytes) => createHash("sha256").update(bytes).digest("hex");

describe.skipIf(lacks("git-lfs", "ssh"))("LFS", () => {
  let instance;
  let author;
  beforeAll(async () => {
    instance = await Instance.start({ ssh_listen: "127.0.0.1:0", lfs_object_bytes: 4 * MIB });
    author = instance.user("author");
  });
  afterAll(() => instance.stop());

  async function withLargeFile({ size = 3 * MIB, ...options } = {}) {
    const repository = await author.repository(options);
    const content = randomBytes(size);
    await repository.git("lfs", "install", "--local");
    await repository.git("lfs", "track", "*.bin");
    await repository.commit({ "model.bin": content });
    return { repository, oid: oidOf(content), objects: `${repository.path}.git/info/lfs/objects` };
  }

  const oidIn = async (clone) => oidOf(await Bun.file(join(instance.root, clone, "model.bin")).bytes());

  test("goes up and comes down over HTTP, for anybody if the repository is public", async () => {
    const { repository, oid } = await withLargeFile({ isPrivate: false });
    expect((await repository.tryPush("main")).status).toBe(0);
    expect(await repository.git("show", "HEAD:model.bin")).toContain(`oid sha256:${oid}`);
    await sh(["git", "clone", ...FILTERS, instance.url + repository.path, "by-http"], { cwd: instance.root });
    expect(await oidIn("by-http")).toBe(oid);
    expect(oidOf(await (await fetch(`${instance.url}${repository.path}/raw/main/model.bin`)).bytes())).toBe(oid);
  });

  test("goes up and comes down for an SSH remote, whose credential only does what it was asked for", async () => {
    const { repository, oid, objects } = await withLargeFile();
    const key = await sshUser(author);
    expect(await key.git(repository.tree, "push", key.remote(repository), "main")).toMatchObject({ status: 0 });
    await key.git(instance.root, "clone", ...FILTERS, key.remote(repository), "by-ssh");
    expect(await oidIn("by-ssh")).toBe(oid);

    const { header } = JSON.parse((await key.ssh(`git-lfs-authenticate ${repository.path}.git download`)).stdout);
    const status = async (method, path) => (await fetch(instance.url + path, { method, headers: header })).status;
    expect(await status("GET", `${objects}/${oid}`)).toBe(200);
    expect(await status("PUT", `${objects}/${oid}`)).toBe(403);
    expect(await status("GET", "/api/user")).toBe(401);
    instance.skipTime(HOUR);
    expect(await status("GET", `${objects}/${oid}`)).toBe(401);
  });

  test.each(["HTTP", "SSH"])("goes up with the push that creates its repository, over %s", async (transport) => {
    const { repository: local, oid } = await withLargeFile();
    const repository = new Repository(author, "author", `new-by-${transport}`, local.tree);
    const key = await sshUser(author);
    const remote = transport === "SSH" ? key.remote(repository) : repository.remote;
    expect(await key.git(repository.tree, "push", remote, "main")).toMatchObject({ status: 0 });
    await key.git(instance.root, "clone", ...FILTERS, remote, repository.name);
    expect(await oidIn(repository.name)).toBe(oid);
  });

  test("a job checks it out", async () => {
    const { repository, oid } = await withLargeFile();
    const runner = instance.startRunner();
    const steps = "[{ uses: actions/checkout@v4, with: { lfs: true } }, { run: sha256sum model.bin }]";
    const run = await repository.finish(`on: push\njobs: { sum: { runs-on: ubuntu-latest, steps: ${steps} } }`);
    expect(run.logs).toContain(`${oid}  model.bin`);
    await runner.stop();
  });

  test("knowing an object's id gives no right to it", async () => {
    const { repository, oid, objects } = await withLargeFile();
    await repository.tryPush("main");
    const stranger = instance.user("stranger");
    const own = `${(await stranger.repository()).path}.git/info/lfs/objects`;
    await expect(stranger.get(`${objects}/${oid}`)).rejects.toThrow("404");
    await expect(stranger.send("PUT", `${own}/${oid}`)).rejects.toThrow("422");
    await expect(stranger.get(`${own}/${oid}`)).rejects.toThrow("404");
  });

  test("an object over the limit stops the push, and names the setting", async () => {
    const { repository } = await withLargeFile({ size: 4 * MIB + 1 });
    const { status, stdout, stderr } = await repository.tryPush("main");
    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining("lfs_object_bytes")]);
  });
});

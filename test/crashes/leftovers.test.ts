// What a killed process leaves behind needs no repair by hand.
import { describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findRepository, gitDirectory } from "../../src/forge/repositories.ts";
import { initBare, listRefs } from "../../src/git/refs.ts";
import { git, tryGit } from "../../src/git/spawn.ts";
import { findStaleLocks, noteRunning } from "../../src/git/stale-locks.ts";
import { openApp } from "../../src/store/app.ts";
import { writeBackup } from "../../src/upkeep/backup.ts";
import { BackupDraft } from "../../src/upkeep/backup-draft.ts";
import { examine } from "../../src/upkeep/doctor.ts";
import { restoreBackup } from "../../src/upkeep/restore.ts";
import { Instance } from "../support/instance.ts";
import { Repository } from "../support/repository.ts";
import { sharedInstance } from "../support/scene.ts";
import { Running, reviewos } from "../support/served.ts";
import { scratchFolder, until, writeFiles } from "../support/shell.ts";

const shared = sharedInstance();
const LONG_AGO = new Date(Date.now() - 3_600_000);

function plant(directory, name) {
  const path = join(directory, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "");
  utimesSync(path, LONG_AGO, LONG_AGO);
  return path;
}

async function pushedTo(instance) {
  const repository = await instance.repository();
  await repository.push({});
  await repository.tryPush("HEAD:refs/heads/topic");
  const directory = gitDirectory(instance.app, findRepository(instance.app.db, "acme", repository.name));
  return { repository, directory };
}

describe("a lock that git has left", () => {
  test.each([
    ["refs/heads/main.lock", "main"],
    ["HEAD.lock", "main"],
    ["refs/tags/v1.lock", "HEAD:refs/tags/v1"],
    ["packed-refs.lock", ":topic"],
    ["packed-refs.new", ":topic"],
  ])("as %s does not refuse a push of %s", async (lock, refspec) => {
    const { repository, directory } = await pushedTo(shared.instance);
    await git(directory, ["pack-refs", "--all"]);
    plant(directory, lock);
    await repository.commit({ more: "text" });
    expect(await repository.tryPush(refspec)).toMatchObject({ status: 0 });
  });

  test("does not stop the server's own changes, nor a mirror's fetch", async () => {
    const { repository, directory } = await pushedTo(shared.instance);
    plant(directory, "HEAD.lock");
    await repository.post("/api/repos/default-branch", { branch: "topic" });

    const mirror = join(shared.instance.root, "mirror.git");
    await initBare(mirror);
    for (const lock of ["shallow.lock", "refs/heads/main.lock"]) plant(mirror, lock);
    await git(mirror, ["fetch", "--quiet", "--depth=1", `file://${directory}`, "+refs/heads/*:refs/heads/*"]);
    expect(await listRefs(mirror)).toEqual(await listRefs(directory));
  });

  test("is left to a git that may be holding it, and to the owner of a working tree", async () => {
    const { repository, directory } = await pushedTo(shared.instance);
    const ended = noteRunning(directory, "fetch");
    writeFileSync(join(directory, "shallow.lock"), "");
    expect(await findStaleLocks(directory)).toEqual([]);
    ended();

    const theirs = plant(repository.tree, ".git/refs/heads/main.lock");
    await tryGit(join(repository.tree, ".git"), ["update-ref", "-d", "refs/heads/main"]);
    expect(existsSync(theirs)).toBe(true);
  });

  test("is named by doctor, and removed at the next start, in an action's mirror too", async () => {
    await using instance = await Instance.start();
    const { folder } = instance.app;
    const mirror = join(folder, "actions/example.com/tools/lint.git");
    await initBare(mirror);
    const locks = [plant((await pushedTo(instance)).directory, "config.lock"), plant(mirror, "refs/tags/v1.lock")];
    const found = (await Array.fromAsync(examine(folder, true))).find(({ check }) => check === "repositories");
    expect(found).toMatchObject({
      state: "warning",
      message: expect.stringMatching(/config\.lock.*lint\.git.*v1\.lock/),
    });
    await instance.restart();
    await until("the locks to go", () => !locks.some(existsSync));
  });
});

test("a repository whose creation was cut short takes pushes after a restart", async () => {
  await using instance = await Instance.start();
  await instance.admin.post("/api/repos", { repo: "new" });
  const repository = await Repository.init(instance.admin, "acme", "new");
  const directory = gitDirectory(instance.app, findRepository(instance.app.db, "acme", "new"));
  await instance.restart(() => {
    rmSync(directory, { recursive: true });
    plant(directory, "config.lock");
  });
  await until("it to be made", () => existsSync(join(directory, "objects/pack")));
  await repository.commit({});
  expect((await repository.tryPush("main")).status).toBe(0);
});

describe("a backup", () => {
  /** A blob is in a bucket that never answers, which holds the backup part of the way through. */
  async function stalledBackup(instance, file) {
    const asked = Promise.withResolvers();
    const fetch = () => new Promise(() => asked.resolve());
    const bucket = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
    const repository = await instance.repository();
    const { db, folder } = instance.app;
    const sha256 = randomBytes(32).toString("hex");
    db.insert("blobs", { sha256, size: 10, storedAt: Date.now() });
    db.insert("lfs_objects", { repositoryId: findRepository(db, "acme", repository.name).id, sha256, size: 10 });
    const env = {
      REVIEWOS_S3_URL: `${bucket.url}b`,
      REVIEWOS_S3_ACCESS_KEY_ID: "id",
      REVIEWOS_S3_SECRET_ACCESS_KEY: "key",
    };
    const backup = new Running(["admin", "backup", file, "--data", folder], { env });
    await asked.promise;
    return (signal) => backup.stop(signal).then(() => void bucket.stop(true));
  }

  test.each(["SIGINT", "SIGTERM"])("that gets %s leaves nothing", async (signal) => {
    await using instance = await Instance.start();
    await using folder = await scratchFolder();
    await (await stalledBackup(instance, join(folder.path, "today.tar")))(signal);
    expect(readdirSync(folder.path)).toEqual([]);
  });

  test("that is killed leaves no key, and the next one removes the rest and nothing else", async () => {
    await using instance = await Instance.start();
    await using folder = await scratchFolder();
    await (await stalledBackup(instance, join(folder.path, "monday.tar")))("SIGKILL");
    const key = (await Bun.file(join(instance.app.folder, "application.key")).text()).trim();
    const draft = join(folder.path, readdirSync(folder.path)[0]);
    for (const name of readdirSync(draft)) expect((await Bun.file(join(draft, name)).text()).includes(key)).toBe(false);

    await writeFiles(folder.path, { "notes.partial-abcdef/mine.txt": "mine" });
    using underWay = new BackupDraft(join(folder.path, "other.tar"));
    await writeBackup(instance.app, join(folder.path, "tuesday.tar"));
    const kept = [join(folder.path, "notes.partial-abcdef"), underWay.path];
    expect([draft, ...kept].map(existsSync)).toEqual([false, true, true]);
  });
});

test("a restore that was killed while it moved its files is not served, and can be run again", async () => {
  await using folder = await scratchFolder();
  const [file, data] = ["today.tar", "data"].map((name) => join(folder.path, name));
  await using instance = await Instance.start();
  await pushedTo(instance);
  await writeBackup(instance.app, file);
  await writeFiles(data, {
    ".restoring/moving.txt": "application.key\nrepositories",
    ".restoring/reviewos.db": "",
    "repositories/9.git/HEAD": "",
    "mine.txt": "",
  });
  expect(() => openApp(data)).toThrow("has not finished");
  await expect(restoreBackup(file, data)).rejects.toThrow("is not empty");
  rmSync(join(data, "mine.txt"));
  await restoreBackup(file, data);
  expect(readdirSync(join(data, "repositories"))).toEqual(["1.git"]);
  openApp(data).db.close();
});

test("the server refuses to start with an old git, says what it needs, and writes nothing", async () => {
  await using folder = await scratchFolder();
  await writeFiles(folder.path, { "bin/git": "#!/bin/sh\necho git version 2.34.1\n" });
  chmodSync(join(folder.path, "bin/git"), 0o755);
  const data = join(folder.path, "data");
  const env = { PATH: `${folder.path}/bin:${process.env.PATH}` };
  const { status, stderr } = await reviewos(["serve", "--data", data, "--listen", "127.0.0.1:0"], { env });
  expect([status, existsSync(data)]).toEqual([1, false]);
  expect(stderr).toMatch(/needs git 2\.38.*is 2\.34\.1.*ppa:git-core/);
});

import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { writeTar } from "../../src/common/tar.ts";
import { Db } from "../../src/store/database.ts";
import { CURRENT_FORMAT } from "../../src/store/migrate.ts";
import { restoreBackup } from "../../src/upkeep/restore.ts";
import { Repository } from "../support/repository.ts";
import { reviewos } from "../support/served.ts";
import { scratchFolder, sh, writeFiles } from "../support/shell.ts";
import { carryOn, liveIn, serveSite } from "./lived-in.ts";

let folder;
let site;
let repository;
let backup;
let names = 0;

const fresh = () => join(folder.path, `copy-${++names}`);
const admin = (data, ...words) => reviewos(["admin", ...words, "--data", data]);

beforeAll(async () => {
  folder = await scratchFolder();
  await writeFiles(folder.path, { "data/reviewos.toml": "lease_seconds = 5\n" });
  site = await serveSite(folder.path);
  repository = await liveIn(site);
  await sh([
    "git",
    "init",
    "--quiet",
    "--bare",
    join(site.data, "actions/example.com", "long-".repeat(20), "lint.git"),
  ]);
  backup = join(folder.path, "backup.tar");
  await site.admin("backup", backup);
});

afterAll(async () => {
  await site.stop();
  await folder[Symbol.asyncDispose]();
});

test("a restored instance has its history, logs, artifacts, secrets and tokens, and goes on", async () => {
  const root = fresh();
  expect((await admin(join(root, "data"), "restore", backup)).stdout).toContain("Restored");
  expect(await Bun.file(join(root, "data/reviewos.toml")).text()).toBe("lease_seconds = 5\n");
  await sh(["git", "fsck"], { cwd: join(root, "data/actions/example.com", "long-".repeat(20), "lint.git") });
  await using restored = await serveSite(root, site.caller.token);
  await carryOn(restored);
  expect((await admin(restored.data, "doctor", "--full")).status).toBe(0);
});

test("a backup says that it holds the key, is private, and is a tar that needs no reviewos", async () => {
  const file = fresh();
  expect(await site.admin("backup", file)).toContain("It holds the application key");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await sh(["tar", "-xOf", file, "README.txt"])).toContain("It holds the application key");
  expect(await sh(["tar", "-tf", file])).toContain(`${"long-".repeat(20)}/lint.git/HEAD`);
});

test("one that is taken during pushes and jobs has all that was acknowledged before it", async () => {
  const busy = await site.caller.repository({ name: "busy" });
  await busy.post("/api/repos/secrets", { name: "KEPT", value: "a kept secret" });
  const files = {
    ".github/workflows/ci.yml": await Bun.file(join(repository.tree, ".github/workflows/ci.yml")).text(),
  };
  const pushed = [];
  const backups = [];
  const pushing = (async () => {
    while (backups.length < 3) pushed.push(await busy.push({ ...files, "README.md": `Version ${pushed.length}` }));
  })();
  while (backups.length < 3) {
    const file = fresh();
    const acknowledged = pushed.at(-1);
    await site.admin("backup", file);
    backups.push({ file, acknowledged });
  }
  await pushing;

  for (const { file } of backups) {
    await restoreBackup(file, `${file}-site/data`);
    expect((await admin(`${file}-site/data`, "doctor", "--full")).stdout).not.toContain("failed");
  }
  const { file, acknowledged } = backups.at(-1);
  await using restored = await serveSite(`${file}-site`, site.caller.token);
  const copy = await Repository.init(restored.caller, "admin", "busy");
  await copy.git("pull", "--quiet", copy.remote, "main");
  await copy.git("merge-base", "--is-ancestor", acknowledged, "HEAD");
  expect(await copy.runs({ sha: acknowledged })).toHaveLength(1);
  for (const { number } of await copy.runs()) expect((await copy.reaches(number)).state).toBe("succeeded");
});

test("a backup replaces an earlier one and nothing else, and needs a real data folder", async () => {
  const file = fresh();
  await Bun.write(file, "notes");
  expect((await admin(site.data, "backup", file)).stderr).toContain("is not an earlier backup");
  await Bun.write(file, Bun.file(backup));
  expect((await admin(site.data, "backup", file)).status).toBe(0);
  const misspelt = fresh();
  expect([(await admin(misspelt, "backup", file)).stderr, existsSync(misspelt)]).toEqual([
    expect.stringContaining("is not a data folder"),
    false,
  ]);
});

describe("a restore refuses", () => {
  const tarOf = async (format, ...more) => {
    const manifest = JSON.stringify({ reviewos: "9", format, created_at: "" });
    const entries = [["README.txt", "x"], ["manifest.json", manifest], ...more];
    return Buffer.concat(
      await Array.fromAsync(writeTar(entries.map(([name, text]) => ({ name, content: new Blob([text]) })))),
    );
  };

  test.each([
    ["half a backup", (bytes) => bytes.subarray(0, bytes.length / 2), "cut short"],
    ["one with a changed byte", (bytes) => bytes.with(10_000, bytes[10_000] ^ 1), "its checksum is wrong"],
    ["a compressed one", (bytes) => Bun.gzipSync(bytes), "If it has been compressed"],
    ["a newer release's", () => tarOf(CURRENT_FORMAT + 1), "newer reviewos"],
    ["a path that leaves the folder", () => tarOf(1, ["../../outside", "x"]), "outside the data folder"],
  ])("%s, and leaves the folder fit for another try", async (_name, damage, message) => {
    const file = fresh();
    const data = fresh();
    await Bun.write(file, await damage(await Bun.file(backup).bytes()));
    await expect(restoreBackup(file, data)).rejects.toThrow(message);
    expect(existsSync(join(data, "reviewos.db"))).toBe(false);
    await restoreBackup(backup, data);
  });

  test("a folder that is in use", async () => {
    expect((await admin(site.data, "restore", backup)).stderr).toContain("is not empty");
  });
});

describe("the doctor finds", () => {
  const only = (data, pattern) => join(data, [...new Bun.Glob(pattern).scanSync(data)][0]);
  const overwrite = async (path, offset, length) => {
    await Bun.write(path, (await Bun.file(path).bytes()).fill(88, offset, offset + length));
  };
  const orphanARow = (data) => {
    using db = new Db(join(data, "reviewos.db"));
    db.script("PRAGMA foreign_keys = OFF; DELETE FROM workflows");
  };

  test.each([
    ["settings failed", "no setting named", (data) => writeFiles(data, { "reviewos.toml": "lisen = 1" })],
    [
      "settings failed",
      "cert.pem",
      (data) => writeFiles(data, { "reviewos.toml": 'tls_certificate = "cert.pem"\ntls_key = "k"' }),
    ],
    ["settings warning", "no url", (data) => writeFiles(data, { "reviewos.toml": 'listen = "0.0.0.0:3000"' })],
    ["database failed", "", (data) => overwrite(join(data, "reviewos.db"), 4096, 8 * 4096)],
    ["database failed", "runs refers to a row that is gone", orphanARow],
    ["key failed", "not this database's", (data) => writeFiles(data, { "application.key": "0".repeat(64) })],
    ["key warning", "chmod 600", (data) => chmodSync(join(data, "application.key"), 0o644)],
    ["repositories failed", "admin/kept", (data) => rmSync(only(data, "repositories/1.git/objects/??/*"))],
    ["repositories warning", "9.git", (data) => writeFiles(data, { "repositories/9.git/HEAD": "" })],
    ["blobs failed", "missing", (data) => rmSync(only(data, "blobs/*/*"))],
    ["blobs failed", "its bytes have changed", (data) => overwrite(only(data, "blobs/*/*"), 0, 1)],
  ])("%s: %s", async (verdict, words, damage) => {
    const data = fresh();
    const [check, state] = verdict.split(" ");
    await restoreBackup(backup, data);
    await damage(data);
    const { stdout, status } = await admin(data, "doctor", "--full", "--json");
    expect(JSON.parse(stdout).checks).toContainEqual({ check, state, message: expect.stringContaining(words) });
    expect(status).toBe(state === "failed" ? 1 : 0);
  });

  test("what a backup could not save, too", async () => {
    const data = fresh();
    const file = fresh();
    await restoreBackup(backup, data);
    rmSync(only(data, "blobs/*/*"));
    const { status, stderr } = await admin(data, "backup", file);
    expect([status, stderr, existsSync(file)]).toEqual([
      1,
      expect.stringContaining("lacks what the data folder has lost: blobs/"),
      true,
    ]);
    expect(readdirSync(folder.path).filter((name) => name.includes("partial"))).toEqual([]);
  });
});

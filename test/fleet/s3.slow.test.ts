import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR, MINUTE } from "../../src/common/time.ts";
import { readLog } from "../../src/results/log-reader.ts";
import { rangeResponse } from "../../src/server/http/ranges.ts";
import { openApp } from "../../src/store/app.ts";
import { openBlob, storeBlob } from "../../src/store/blobs.ts";
import { writeBackup } from "../../src/upkeep/backup.ts";
import { restoreBackup } from "../../src/upkeep/restore.ts";
import { Instance } from "../support/instance.ts";
import { describeNested } from "../support/nested-suite.ts";
import { job, workflow } from "../support/scene.ts";
import { lacks } from "../support/shell.ts";
import { startSeaweed } from "./seaweed.ts";

const read = async (content) => Buffer.from(await new Response(content.stream()).arrayBuffer());

const SUITES = ["test/artifacts/artifacts.test.ts", "test/caches/caches.test.ts", "test/repositories/lfs.test.ts"];
const isLacking = lacks("weed");
let seaweed;
beforeAll(async () => {
  if (!isLacking) seaweed = await startSeaweed();
});
afterAll(() => seaweed?.stop());

if (!isLacking) {
  await describeNested("on S3, as on disk", SUITES, () => {
    // There is no store yet when the tests are only being listed.
    const settings = Object.entries(seaweed?.settings("suites") ?? {});
    const env = Object.fromEntries(settings.map(([name, value]) => [`REVIEWOS_${name.toUpperCase()}`, value]));
    return { env: { ...env, REVIEWOS_BIN: process.env.REVIEWOS_BIN } };
  });
}

describe.skipIf(isLacking)("with SeaweedFS as the blob store", () => {
  test("the tests above have put their blobs in the bucket", async () => {
    expect((await seaweed.keys("suites/")).length).toBeGreaterThan(5);
  });

  test("a blob of several parts comes back whole or by range, and is collected from the bucket", async () => {
    await using instance = await Instance.start(seaweed.settings("parts"));
    const bytes = randomBytes(20 * 1024 * 1024);
    const blob = openBlob(instance.app, (await storeBlob(instance.app, [bytes])).sha256);
    expect((await read(blob)).equals(bytes)).toBe(true);
    const ranged = rangeResponse(new Request(instance.url, { headers: { range: "bytes=-10" } }), blob, {});
    expect(Buffer.from(await ranged.arrayBuffer())).toEqual(bytes.subarray(-10));
    expect([(await seaweed.keys("parts/")).length, existsSync(join(instance.app.folder, "blobs"))]).toEqual([1, false]);
    await instance.passTime(HOUR);
    expect(await seaweed.keys("parts/")).toEqual([]);
  });

  test("what was stored before there was a bucket is still read", async () => {
    await using instance = await Instance.start();
    const { sha256 } = await storeBlob(instance.app, [Buffer.from("from before")]);
    await instance.restart(() => Object.assign(instance.settings, seaweed.settings("later")));
    expect(String(await read(openBlob(instance.app, sha256)))).toBe("from before");
  });

  test("a backup has what is in the bucket, and an expired log leaves it", async () => {
    await using instance = await Instance.start(seaweed.settings("kept"));
    const repository = await instance.repository();
    const runner = await instance.stubRunner();
    await repository.start(workflow({ talk: job() }));
    const claimed = await runner.claim();
    await runner.send("logs", claimed.credential, {
      chunk: 0,
      blocks: [{ step: 0, at: 0, kind: "output", text: "said\n" }],
    });
    await runner.report(claimed);
    for (const time of [MINUTE, HOUR]) await instance.passTime(time);

    const backup = join(instance.root, "backup.tar");
    const copy = join(instance.root, "copy");
    expect((await writeBackup(instance.app, backup)).missing).toEqual([]);
    await restoreBackup(backup, copy);
    const restored = openApp(copy);
    using db = restored.db;
    expect((await readLog(restored, db.get("SELECT id, runId FROM jobs"), 0, 1)).lines).toMatchObject([
      { text: "said" },
    ]);

    for (const time of [90 * DAY, HOUR]) await instance.passTime(time);
    expect(await seaweed.keys("kept/")).toEqual([]);
  });

  test("a wrong key fails the upload, rather than losing it", async () => {
    await using instance = await Instance.start({ ...seaweed.settings("refused"), s3_secret_access_key: "wrong" });
    await expect(storeBlob(instance.app, [Buffer.from("bytes")])).rejects.toThrow("signature");
  });

  test("a finished log leaves the disk, reads the same, and goes with its repository", async () => {
    await using instance = await Instance.start(seaweed.settings("logs"));
    const repository = await instance.repository();
    const runner = await instance.stubRunner();
    const run = await repository.start(workflow({ talk: job() }));
    const claimed = await runner.claim();
    for (let chunk = 0; chunk < 30; chunk++) {
      const blocks = [{ step: 0, at: 0, kind: "output", text: `${"é".repeat(40)} in ${chunk}\n`.repeat(1500) }];
      await runner.send("logs", claimed.credential, { chunk, blocks });
    }
    await runner.report(claimed);
    const page = { job: claimed.id, format: "events", cursor: 40_000 };
    const views = async () => [await repository.logs(run), await repository.get("/api/repos/workflow-runs/log", page)];
    const before = await views();

    await instance.passTime(MINUTE);
    await instance.passTime(HOUR);
    expect([readdirSync(join(instance.app.folder, "logs")), (await seaweed.keys("logs/")).length]).toEqual([[], 1]);
    expect(await views()).toEqual(before);
    await repository.post("/api/repos/delete", { confirm: `acme/${repository.name}` });
    await instance.passTime(0);
    await instance.passTime(HOUR);
    expect(await seaweed.keys("logs/")).toEqual([]);
  });
});

import { expect, test } from "bun:test";
import { join } from "node:path";
import { HOUR, SECOND } from "../../src/common/time.ts";
import { Db } from "../../src/store/database.ts";
import { restoreBackup } from "../../src/upkeep/restore.ts";
import { Instance } from "../support/instance.ts";
import { statementsOf } from "../support/queries.ts";
import { job, workflow } from "../support/scene.ts";
import { PROJECT } from "../support/shell.ts";

/** Two subscribers, of which the first fails on the events whose number is in `failing`. */
function listen({ app }, inOrderOf) {
  const heard = { fragile: [], sound: [], failing: new Set() };
  const fragile = ({ number, id }) => {
    if (heard.failing.has(number)) throw new Error("a fault that this test has planted");
    heard.fragile.push([number, id]);
  };
  app.outbox.subscribe("fragile", "test.event", fragile, inOrderOf);
  app.outbox.subscribe("sound", "test.event", ({ number, id }) => heard.sound.push([number, id]));
  const emit = (...refs) => refs.map((ref, number) => app.outbox.emit(1, "test.event", { ref, number }));
  return { heard, emit };
}

const numbers = (events) => events.map(([number]) => number);

test.each([
  ["its later events go ahead", undefined, [1, 2], [1, 2, 0]],
  ["only those of the same ref wait, if it asked for order", "ref", [1], [1, 0, 2]],
])("a subscriber that fails is tried again alone, and %s", async (_name, inOrderOf, meanwhile, finally_) => {
  await using instance = await Instance.start();
  using _ = instance.holdClock();
  const { heard, emit } = listen(instance, inOrderOf);
  heard.failing.add(0);
  emit("main", "topic", "main");
  await instance.passTime(HOUR);
  expect(numbers(heard.fragile)).toEqual(meanwhile);

  heard.failing.clear();
  await instance.passTime(HOUR);
  expect([numbers(heard.fragile), numbers(heard.sound)]).toEqual([finally_, [0, 1, 2]]);
  expect(heard.fragile.toSorted()).toEqual(heard.sound);
  expect(instance.app.db.all("SELECT * FROM outbox")).toEqual([]);
});

test("an event that always fails is given up, and those behind it go on", async () => {
  await using instance = await Instance.start();
  using _ = instance.holdClock();
  const { heard, emit } = listen(instance, "ref");
  heard.failing.add(0);
  emit("main", "main");
  await instance.quiet();
  for (let tries = 1; tries < 10; tries++) {
    expect(heard.fragile).toEqual([]);
    await instance.passTime(2 ** (tries - 1) * SECOND);
  }
  expect(numbers(heard.fragile)).toEqual([1]);
});

test("an ordinary event is written once and deleted once, however many subscribe", async () => {
  await using instance = await Instance.start();
  const { emit } = listen(instance, "ref");
  const statements = await statementsOf(instance, () => Promise.all([emit("main"), instance.quiet()]));
  const writes = statements.filter((sql) => /^(outbox$|(UPDATE|DELETE FROM) outbox)/.test(sql));
  expect(writes.sort()).toEqual(["DELETE FROM outbox WHERE id = $id", "outbox"]);
});

test("an old push that is delivered again starts no second run, and does not put its workflow back", async () => {
  await using instance = await Instance.start();
  const { db, outbox } = instance.app;
  const repository = await instance.repository();
  const pushes = [];
  outbox.subscribe("test", "ref.updated", (event) => pushes.push(event));
  for (const name of ["Old", "New"]) await repository.start(workflow({ a: job() }, { name }));

  const { id, repositoryId, ...update } = pushes[0];
  db.insert("outbox", { id, repositoryId, type: "ref.updated", payload: JSON.stringify(update), dueAt: 0 });
  await instance.passTime(SECOND);
  expect([pushes.length, (await repository.runs()).length]).toEqual([3, 2]);
  expect((await repository.get("/api/repos/workflows")).workflows).toMatchObject([{ name: "New" }]);
});

test("an event that the first format left undelivered is delivered", async () => {
  await using instance = await Instance.start();
  const data = join(instance.root, "data");
  await instance.restart(async () => {
    const kept = Bun.file(join(PROJECT, "fixtures/releases/0.1.0/data.tar.zst"));
    const backup = join(instance.root, "data.tar");
    await Bun.write(backup, Bun.zstdDecompressSync(await kept.bytes()));
    await Bun.$`rm -r ${data}`;
    await restoreBackup(backup, data);
    using db = new Db(join(data, "reviewos.db"));
    expect(db.column("PRAGMA user_version")).toEqual([1]);
    const [after] = db.column("SELECT sha FROM refs WHERE name = 'refs/heads/main'");
    const sender = { ...db.get("SELECT id, name FROM accounts"), isJob: false };
    const payload = JSON.stringify({ ref: "refs/heads/main", before: "0".repeat(40), after, sender });
    db.insert("outbox", { id: 900, repositoryId: 1, type: "ref.updated", payload, failures: 3, dueAt: 0 });
  });
  await instance.passTime(SECOND);
  expect(instance.app.db.column("SELECT cause FROM runs ORDER BY id")).toEqual(["push 2", "push 900"]);
});

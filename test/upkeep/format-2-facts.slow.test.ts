// What the second format makes of the first's timelines and undelivered events.

import { afterAll, beforeAll, expect, test } from "bun:test";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { requireUser } from "../../src/accounts/accounts.ts";
import { ALL_SCOPES } from "../../src/accounts/scopes.ts";
import { createToken } from "../../src/accounts/tokens.ts";
import { mapValues } from "../../src/common/json.ts";
import { openApp } from "../../src/store/app.ts";
import { Db } from "../../src/store/database.ts";
import { restoreBackup } from "../../src/upkeep/restore.ts";
import { webhookDescription } from "../github/description.ts";
import { Caller } from "../support/caller.ts";
import { Instance } from "../support/instance.ts";
import { Repository } from "../support/repository.ts";
import { PROJECT, until } from "../support/shell.ts";

/** Serves a backup of the first format. `before` is its database as it was, which an upgrade leaves a copy of. */
async function upgrade(fixture, owner) {
  const instance = await Instance.start({ outbound_allow: ["127.0.0.1"] });
  const [backup, data] = ["data.tar", "data"].map((name) => join(instance.root, name));
  let heldEvents;
  await instance.restart(async () => {
    await rm(data, { recursive: true });
    await Bun.write(backup, Bun.zstdDecompressSync(await Bun.file(join(PROJECT, "fixtures", fixture)).bytes()));
    await restoreBackup(backup, data);
    // They are put back once there is a webhook to hear of them.
    using db = openApp(data).db;
    heldEvents = db.all("DELETE FROM outbox RETURNING *");
  });
  const user = requireUser(instance.app.db, owner);
  const caller = new Caller(instance, user, createToken(instance.app, user, { name: "new", scopes: ALL_SCOPES }));
  const before = new Db(join(data, "reviewos.db.format-1"));
  const stop = () => Promise.all([before.close(), instance.stop()]);
  return {
    instance,
    before,
    heldEvents,
    repository: new Repository(caller, owner, "kept"),
    [Symbol.asyncDispose]: stop,
  };
}

/** Returns the notes, once each has been found to read as it did. */
async function compareTimelines({ before, repository }) {
  const all = [];
  for (const { id, number } of before.all("SELECT id, number FROM issues")) {
    const { notes } = await repository.get("/api/repos/issues/comments", { number });
    const shown = notes.map(({ id, author, body, created_at }) => ({ id, author, body, at: Date.parse(created_at) }));
    const sql = "SELECT id, author, text AS body, createdAt AS at FROM issue_notes WHERE issueId = $id ORDER BY id";
    expect(shown).toEqual(before.all(sql, { id }));
    all.push(...notes);
  }
  return all;
}

// Version 0.1.0 wrote this backup. It has every kind of timeline line and event, and none of the events has been delivered.
let upgraded;
beforeAll(async () => {
  upgraded = await upgrade("upgrades/format-1-undelivered.tar.zst", "acme");
});
afterAll(() => upgraded[Symbol.asyncDispose]());

test("the timelines of the first release's data folder read as they did", async () => {
  await using released = await upgrade("releases/0.1.0/data.tar.zst", "admin");
  await compareTimelines(released);
});

test("a timeline line of each kind reads as it did, and has its fields", async () => {
  const notes = await compareTimelines(upgraded);
  expect(new Set(notes.map(({ kind }) => kind)).size).toBe(20);
  const fieldsOf = (wanted) => notes.filter(({ kind }) => kind === wanted).map(({ fields }) => fields);
  expect(fieldsOf("renamed")).toEqual([{ old_title: 'Größe: "a" to "b"' }, { old_title: 'nul\0inside \\ "' }]);
  expect(fieldsOf("unlabeled")).toEqual([{ label: 'a "quoted" label' }]);
  expect(fieldsOf("base_changed")).toEqual([{ old_branch: 're"lease', branch: "main", ended_approvals: 0 }]);
  expect(fieldsOf("review_dismissed")).toEqual([{ reviewer: "writer", reason: 'Answered: "yes"' }]);
  expect(fieldsOf("closed_by_pull")).toEqual([{ number: 2 }]);
});

test("undelivered events send the webhooks that they would have, and start their runs", async () => {
  const { instance, before, heldEvents, repository } = upgraded;
  const received = [];
  await using receiver = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: async (request) => new Response(String(received.push(await request.json()))),
  });
  await repository.post("/api/repos/webhooks", { url: receiver.url.href });
  for (const event of heldEvents) instance.app.db.insert("outbox", { ...event, dueAt: 0 });
  await instance.app.outbox.deliverDue();

  const waiting = before.column("SELECT payload FROM outbox ORDER BY id").map((text) => JSON.parse(text));
  const sent = () => received.filter(({ event }) => /^(issue|pull_request|release)/.test(event));
  await until("the deliveries", () => sent().length >= waiting.length);
  // The port is another, and a pull request's base repository is described as it is at delivery.
  const comparable = ({ event, ...payload }) => {
    const { repository: _, sender: __, ...rest } = structuredClone(payload);
    rest.reason = rest.explanation ?? rest.reason;
    if (rest.pull_request) delete rest.pull_request.base.repo.pushed_at;
    const text = JSON.stringify({ event, ...rest }).replaceAll(/127\.0\.0\.1:\d+/g, "server");
    // Times are now in whole seconds, and a label with no description has an empty one.
    return JSON.parse(text.replaceAll(/\.\d{3}Z"/g, 'Z"').replaceAll('"description":""', '"description":null'));
  };
  const expected = waiting.map(({ event = "release", payload }) => comparable({ event, ...payload }));
  expect(expected).toHaveLength(43);
  expect(sent().map(comparable)).toMatchObject(expected);
  const github = await webhookDescription();
  expect(sent().flatMap((payload) => github.faultsOf(github.schemaOf(payload.event, payload), payload))).toEqual([]);

  const runs = Object.groupBy(await repository.runs({ limit: 100 }), ({ event }) => event);
  const counts = mapValues(runs, ({ length }) => length);
  expect(counts).toEqual({ issues: 1, issue_comment: 3, pull_request: 4, pull_request_review: 2, release: 1 });
});

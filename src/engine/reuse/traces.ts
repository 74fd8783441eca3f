// Some inputs cannot be known beforehand: a job asks the server for them as it runs. Each is traced, with a digest of
// the answer, and the job is reused only where every one of them would be answered in the same way.
import { attachedPlugins } from "../../actions/plugins/pools.ts";
import { quote } from "../../common/words.ts";
import type { Runner } from "../../fleet/runners.ts";
import { requireRepository } from "../../forge/repositories.ts";
import { type Artifact, artifactNamed, artifactsSeenBy, isExpired } from "../../results/artifacts/artifacts.ts";
import { attemptOfJob } from "../../results/attempts.ts";
import { getMetadata } from "../../results/metadata.ts";
import { type Holder, holder, holdersFor } from "../../secrets/holders.ts";
import { listSecrets } from "../../secrets/secrets.ts";
import { isReference } from "../../secrets/stores.ts";
import { listVariables } from "../../secrets/variables.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { adoptSplit, type SplitRequest } from "../../test-results/split.ts";
import { quarantineOf } from "../../test-results/tests.ts";
import type { Job } from "../records/jobs.ts";
import { spoilEntry } from "./entries.ts";

type Source = { answer: (app: App, job: Job, name: string) => unknown; describe: (name: string) => string };

const SOURCES = {
  artifact: {
    answer: (app, job, name) => othersOf(app, job, [artifactNamed(app.db, attemptOfJob(job), name)]),
    describe: (name) => `the artifact ${quote(name)}`,
  },
  artifacts: {
    answer: (app, job) => othersOf(app, job, artifactsSeenBy(app.db, attemptOfJob(job))),
    describe: () => "the run's artifacts",
  },
  metadata: {
    answer: ({ db }, job, key) => getMetadata(db, attemptOfJob(job), key),
    describe: (key) => `the metadata ${quote(key)}`,
  },
  quarantine: {
    answer: ({ db }, job, suite) => quarantineOf(db, job.repositoryId, suite),
    describe: (suite) => `the muted and skipped tests of ${quote(suite)}`,
  },
  pool: {
    answer: ({ db }, _job, id) => [secretVersions(db, [holder("pool", Number(id))]), attachedPlugins(db, Number(id))],
    describe: () => "its pool's secrets and plugins",
  },
} satisfies Record<string, Source>;

type Trace = { kind: keyof typeof SOURCES | "split" | "metadata set"; name: string; value: string };

function othersOf(app: App, { id }: Job, artifacts: (Artifact | undefined)[]): string[] {
  const others = artifacts.flatMap((each) => (each && each.jobId !== id && !isExpired(app, each) ? each : []));
  return others.map(({ name, sha256 }) => `${sha256} ${name}`).sort();
}

/** A value is sealed afresh each time that it is set. */
function secretVersions(db: Db, holders: Holder[]): string[] {
  return listSecrets(db, holders).map(({ sealed }) => sealed);
}

function digestOfAnswer(app: App, job: Job, kind: keyof typeof SOURCES, name: string): string {
  return app.key.digest("reuse trace", JSON.stringify(SOURCES[kind].answer(app, job, name)));
}

function findTrace(db: Db, jobId: number, kind: Trace["kind"], name: string): Trace | undefined {
  return db.get("SELECT * FROM reuse_traces WHERE jobId = $jobId AND kind = $kind AND name = $name", {
    jobId,
    kind,
    name,
  });
}

function storeTrace(db: Db, jobId: number, trace: Trace): void {
  const sql = "REPLACE INTO reuse_traces SELECT jobId, $kind, $name, $value FROM reuse_entries WHERE jobId = $jobId";
  db.run(sql, { jobId, ...trace });
}

/** Call it beside the read itself. It does nothing for a job that is not to be reused. */
export function traceRead(app: App, job: Job, kind: keyof typeof SOURCES, name = ""): void {
  const { db } = app;
  if (!job.reuse || (kind === "metadata" && findTrace(db, job.id, "metadata set", name))) return;
  const value = digestOfAnswer(app, job, kind, name);
  const earlier = findTrace(db, job.id, kind, name);
  if (!earlier) storeTrace(db, job.id, { kind, name, value });
  else if (earlier.value !== value) spoilEntry(db, job, `${SOURCES[kind].describe(name)} changed while it ran`);
}

export function traceMetadataSet(db: Db, job: Job, name: string, value: string): void {
  if (job.reuse) storeTrace(db, job.id, { kind: "metadata set", name, value });
}

export function traceSplit(db: Db, job: Job, request: SplitRequest): void {
  const value = JSON.stringify(request);
  if (job.reuse) storeTrace(db, job.id, { kind: "split", name: Bun.SHA256.hash(value, "hex"), value });
}

/** Of every secret and variable that the repository's jobs can have, apart from a pool's and an environment's. */
export function stampOfSettings(app: App, repositoryId: number): string {
  const holders = holdersFor(requireRepository(app.db, repositoryId));
  const variables = listVariables(app.db, holders).map(({ name, value }) => [name, value]);
  return app.key.digest("reuse stamp", JSON.stringify([secretVersions(app.db, holders), variables]));
}

/** A job gets its secrets and variables at the claim, which may be long after its key was made. Only then is its pool known. */
export function traceClaim(app: App, job: Job, { poolId }: Runner, given: Record<string, string>): void {
  if (!job.reuse) return;
  const { db } = app;
  const [stamp] = db.column<string>("SELECT stamp FROM reuse_entries WHERE jobId = $id", { id: job.id });
  if (stamp === undefined) return;
  if (stamp !== stampOfSettings(app, job.repositoryId))
    spoilEntry(db, job, "a secret or variable changed while it waited");
  if (poolId === null) return;
  traceRead(app, job, "pool", String(poolId));
  const ofPool = listSecrets(db, [holder("pool", poolId)]);
  if (ofPool.some(({ name }) => isReference(given[name] ?? ""))) {
    spoilEntry(db, job, "a secret of its pool is kept in a store, which does not say when that changes");
  }
}

function tracesOf(db: Db, { id }: Job): Trace[] {
  return db.all("SELECT * FROM reuse_traces WHERE jobId = $id", { id });
}

/** What `earlier` asked for, and `job` would be given something else for. */
export function differingTraces(app: App, earlier: Job, job: Job): string[] {
  return tracesOf(app.db, earlier).flatMap(({ kind, name, value }) => {
    if (kind === "metadata set") return [];
    if (kind !== "split") return digestOfAnswer(app, job, kind, name) === value ? [] : SOURCES[kind].describe(name);
    // Shards that do run must share the tests out as those that are reused did, or some would be run by none.
    return adoptSplit(app.db, job.repositoryId, JSON.parse(value), earlier.runId, job.runId)
      ? []
      : "its share of the tests";
  });
}

export function metadataSetBy(db: Db, job: Job): [key: string, value: string][] {
  return tracesOf(db, job).flatMap(({ kind, name, value }) => (kind === "metadata set" ? [[name, value]] : []));
}

// The real engine on a real database, with a clock that moves only when it is told to.
import { setImmediate } from "node:timers/promises";
import { createAccount } from "../../src/accounts/accounts.ts";
import { setLogLevel } from "../../src/common/log.ts";
import { Graph } from "../../src/engine/advance/graph.ts";
import { awaitsReuse } from "../../src/engine/advance/reuse.ts";
import { startRun } from "../../src/engine/dispatch/start-run.ts";
import { saveEnvironment } from "../../src/engine/records/environments.ts";
import { inputOf, runById } from "../../src/engine/records/runs.ts";
import { digestOf, versionOf } from "../../src/engine/records/versions.ts";
import { answerReuse, whyNeverReused } from "../../src/engine/reuse/decide.ts";
import { loadFacts } from "../../src/engine/settle/load-facts.ts";
import { sweepTimers } from "../../src/engine/settle/sweep.ts";
import { createRunner, recordProfile, recordSeen, runnerNamed } from "../../src/fleet/runners.ts";
import { insertRepository, requireRepository } from "../../src/forge/repositories.ts";
import { holder } from "../../src/secrets/holders.ts";
import { setSecret } from "../../src/secrets/secrets.ts";
import { watchClock } from "../../src/server/background/missed-time.ts";
import { openApp } from "../../src/store/app.ts";
import { CALLED } from "./workflows.ts";

export const SECRET = "the deploy key";
export const REVIEWER = "reviewer";
export const STRANGER = "stranger";
export const COMMIT = "a".repeat(40);

setLogLevel("error");

const START = Date.UTC(2030, 0, 1);
const PROFILES = {
  small: { labels: ["linux"], isolation: "host" },
  large: { labels: ["linux", "large"], isolation: "host" },
  isolated: { labels: ["linux", "large"], isolation: "sandbox" },
};

const EMPTIED = [
  "runs",
  "issues",
  "deleted_environments",
  "outbox",
  "checks",
  "tokens",
  "deployments",
  "workflows",
  "workflow_versions",
];

export function treeOf({ id }) {
  return id % 4 === 0 ? "edited" : "first";
}

export class World {
  /** The date that the server reads, the time that has really passed, and the part of that for which it ran. */
  time = { wall: START, elapsed: 0, awake: 0 };
  #seen;
  /** What was generated, by the digest of its text. The checks read these, and not what the engine made of them. */
  #definitions = new Map();
  #filesBySeal = new Map();

  constructor(folder) {
    this.folder = folder;
    this.#open();
    const { app } = this;
    const id = insertRepository(app, createAccount(app, "acme", "user"), { name: "site", isPrivate: false });
    this.repository = requireRepository(app.db, id);
    setSecret(app, holder("repository", id), "KEY", SECRET);
    for (const name of [REVIEWER, STRANGER]) createAccount(app, name, "user");
    this.machines = Object.entries(PROFILES).map(([name, profile]) => {
      createRunner(app, name);
      recordProfile(app, runnerNamed(app.db, name), { ...profile, tags: {}, capacity: 2 });
      return { id: runnerNamed(app.db, name).id, name, ...profile };
    });
  }

  #open() {
    // A restart here is of the process. Losing power is for the crash tests.
    this.app = openApp(this.folder, {}, { readClock: () => ({ ...this.time }), synchronous: "OFF" });
    this.app.db.script("PRAGMA journal_mode = MEMORY; PRAGMA locking_mode = EXCLUSIVE");
  }

  /** Opening a data folder costs more than a seed does, so one serves many. */
  reset() {
    const { db } = this.app;
    const { id } = this.repository;
    // A statement that is run by itself is prepared only once, and with its cascades that is most of its cost.
    db.transaction(() => {
      for (const table of EMPTIED) db.run(`DELETE FROM ${table}`);
      db.run("DELETE FROM repositories WHERE id <> $id", { id });
      db.run("UPDATE runners SET lastSeenAt = $at", { at: START });
    });
    saveEnvironment(this.app, id, { name: "reviewed", reviewers: [REVIEWER], waitMinutes: 0, branches: [] });
    saveEnvironment(this.app, id, { name: "timed", reviewers: [], waitMinutes: 3, branches: [] });
    this.time.wall = START;
    watchClock(this.app);
    this.#definitions.clear();
    this.#filesBySeal.clear();
  }

  restart(downtime) {
    this.app.db.close();
    this.pause(downtime);
    this.#open();
    watchClock(this.app);
  }

  /** The server is not told of this, nor of a step. Whatever it does next has to notice. */
  pause(milliseconds) {
    this.time.wall += milliseconds;
    this.time.elapsed += milliseconds;
  }

  stepClock(milliseconds) {
    this.time.wall += milliseconds;
  }

  passTime(milliseconds) {
    this.app.clock.check();
    this.pause(milliseconds);
    this.time.awake += milliseconds;
    for (const { id } of this.machines) recordSeen(this.app, id);
    sweepTimers(this.app);
  }

  /** Lets batched writes commit, and the claims that they wake be answered. */
  async quiet() {
    // A claim that meets jobs which have to be held again takes a batch for each.
    for (let before; before !== this.#changes(); ) {
      before = this.#changes();
      for (let turn = 0; turn < 6; turn++) await setImmediate();
    }
  }

  #changes() {
    return this.app.db.column("SELECT total_changes()")[0];
  }

  /** Stands in for git, in which a run's files are one of two trees. The rest of the answer is the engine's own. */
  answerReuse({ id }) {
    const graph = new Graph(loadFacts(this.app, runById(this.app.db, id)));
    const survey = { found: { "the files": treeOf({ id }) }, reads: [] };
    const waiting = graph.jobs.inState("blocked").filter(awaitsReuse);
    answerReuse(this.app, id, new Map(waiting.map((job) => [job.id, whyNeverReused(this.app, graph, job) ?? survey])));
  }

  textOf(definition) {
    const text = JSON.stringify(definition);
    this.#definitions.set(digestOf(text), definition);
    return text;
  }

  /** `details` lie over those of a push to main. */
  push(workflow, called, isFork, details = {}) {
    const { repository } = this;
    const origin = { repository, ref: "refs/heads/main", sha: COMMIT };
    const versions = [workflow, called].map((definition) => versionOf(this.textOf(definition)));
    const broken = versions.flatMap(({ errors }) => errors);
    if (broken.length > 0) throw new Error(`a generated workflow is not valid: ${broken[0].message}`);

    const paths = [".github/workflows/ci.yml", CALLED.slice(2)];
    const sources = versions.map(({ digest }, index) => {
      return {
        ...origin,
        repository: repository.fullName,
        path: paths[index],
        version: digest,
        calls: { [CALLED]: 1 },
      };
    });
    const sender = { id: 1, name: "acme", isJob: false };
    const trust = { isUntrusted: isFork, awaitsApproval: isFork };
    const trigger = { ...origin, ...trust, event: "push", title: "Change", sender, payload: {}, ...details };
    return startRun(this.app, trigger, { origin, path: paths[0], version: versions[0] }, { sources, versions });
  }

  /**
   * Every run as the database has it. `jobs` are its current ones, each beside its generated definition, and `rows`
   * all.
   */
  observe() {
    const { db } = this.app;
    const changes = this.#changes();
    if (this.#seen?.db !== db || this.#seen.changes !== changes) this.#seen = { db, changes, runs: this.#readRuns(db) };
    return this.#seen.runs;
  }

  #readRuns(db) {
    const columns =
      "id, runId, caller, key, leg, source, attempt, replacedIn, state, reason, failure, leaseExpiresAt, deadline, reuse, credential";
    const rowsOf = Map.groupBy(db.all(`SELECT ${columns} FROM jobs ORDER BY id`), ({ runId }) => runId);
    const sql = "SELECT runs.*, run_inputs.seal FROM runs JOIN run_inputs ON runId = id ORDER BY id";
    return db.all(sql).map((run) => {
      const files = this.#filesBySeal.getOrInsertComputed(run.seal, () => this.#filesOf(db, run));
      const rows = rowsOf.get(run.id) ?? [];
      const jobs = rows.filter(({ replacedIn }) => replacedIn === null);
      for (const job of rows) job.written = files[job.source].jobs[job.key];
      return Object.assign(run, { written: files[0], jobs, rows });
    });
  }

  #filesOf(db, run) {
    return inputOf(db, run).sources.map(({ version }) => this.#definitions.get(version));
  }
}

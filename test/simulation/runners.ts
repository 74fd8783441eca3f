// Runners that execute nothing and misbehave in every way that a network and a machine allow.
import { Refusal } from "../../src/common/refusal.ts";
import { uploadJobs } from "../../src/engine/attempts/generated-jobs.ts";
import { recordReport } from "../../src/engine/attempts/reports.ts";
import { awaitClaim } from "../../src/engine/claims/claims.ts";
import { attemptFor, heartbeat, requireLease } from "../../src/engine/claims/leases.ts";
import { jobById } from "../../src/engine/records/jobs.ts";
import { checkAssignment, checkReport } from "./invariants.ts";

const FOR_EVER = 60 * 60 * 1000;

/** The engine may say no to anything. Any other error is a fault. */
export async function unlessRefused(action) {
  try {
    await action();
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

export class SimulatedRunner {
  held = [];
  /** Reports and credentials that may yet reach the server, late or for a second time. */
  strays = [];
  #nonce = crypto.randomUUID();
  #claim;

  constructor(world, machine, ledger) {
    Object.assign(this, { world, machine, ledger });
  }

  get isWaiting() {
    return this.#claim !== undefined;
  }

  /** Holds a claim open. It is answered during whichever later step queues a job. */
  claim({ losesReply = false } = {}) {
    if (this.#claim) return;
    const leaving = new AbortController();
    const nonce = this.#nonce;
    const answered = awaitClaim(this.world.app, { runnerId: this.machine.id, nonce, wait: FOR_EVER }, leaving.signal)
      .then((assignment) => {
        if (!assignment) return;
        checkAssignment(this.world, this.ledger, this.machine, assignment, nonce);
        this.ledger.timeUpAt.getOrInsert(assignment.id, this.world.time.awake + assignment.timeout_minutes * 60_000);
        if (losesReply) return;
        this.held.push(assignment);
        this.#heard(assignment);
        this.#nonce = crypto.randomUUID();
      })
      .catch((error) => this.ledger.faults.push(error))
      .finally(() => (this.#claim = undefined));
    this.#claim = { leaving, answered };
  }

  async hangUp() {
    this.#claim?.leaving.abort();
    await this.#claim?.answered;
  }

  async crash() {
    await this.hangUp();
    this.strays.push(...this.held.splice(0).map((assignment) => ({ assignment, outcome: "succeeded" })));
    this.#nonce = crypto.randomUUID();
  }

  async heartbeat() {
    const { app } = this.world;
    // As the server does with every request.
    app.clock.check();
    for (const assignment of this.held) {
      const beat = () => heartbeat(app, attemptFor(app, assignment.credential), {}, AbortSignal.abort());
      if (await unlessRefused(beat)) this.#heard(assignment);
    }
  }

  #heard({ id }) {
    this.ledger.heardAt.set(id, this.world.time.awake);
  }

  upload({ credential }, definition) {
    const { app } = this.world;
    const text = this.world.textOf(definition);
    return unlessRefused(() => uploadJobs(app, requireLease(attemptFor(app, credential)), "upload", text));
  }

  finish(assignment, outcome) {
    this.held = this.held.filter((other) => other !== assignment);
    this.strays.push({ assignment, outcome: "failed" });
    return this.report({ assignment, outcome });
  }

  async report({ assignment: { id, credential }, outcome }) {
    const { app } = this.world;
    const before = jobById(app.db, id);
    const report = { outcome, outputs: [], timed_out: false };
    const isAcknowledged = await unlessRefused(() => recordReport(app, attemptFor(app, credential), report));
    checkReport(before, jobById(app.db, id), outcome, isAcknowledged);
  }
}

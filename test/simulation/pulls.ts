// Three pull requests at one commit, and the people who approve them, move them and delete things while they run.
import { findAccount } from "../../src/accounts/accounts.ts";
import { removeEnvironment } from "../../src/engine/control/deployment-reviews.ts";
import { deleteRepository } from "../../src/engine/delete-repository.ts";
import { removeCollaborator, setCollaborator } from "../../src/forge/grants.ts";
import { insertIssue } from "../../src/forge/issues/issues.ts";
import { setRule } from "../../src/forge/protection.ts";
import { recordNewBase } from "../../src/forge/pulls/proposing.ts";
import { insertPull, pullOf } from "../../src/forge/pulls/pulls.ts";
import { prepareReview } from "../../src/forge/pulls/reviewing.ts";
import { insertRepository, requireRepository } from "../../src/forge/repositories.ts";
import { COMMIT, REVIEWER, STRANGER } from "./world.ts";

/** Every generated workflow has a job of this name. */
export const REQUIRED = "job0";

const BASES = ["main", "release", "next"];
const RULE = { requiredChecks: [REQUIRED], requiredApprovals: 1, dismissesStaleApprovals: false, usesQueue: false };
const COMPARISON = { headSha: COMMIT, baseSha: COMMIT, forkPoint: COMMIT, mergeSha: COMMIT, conflicts: [] };
const SIZE = { commits: 1, changedFiles: 1, additions: 1, deletions: 0 };

const DECK = [
  "approve",
  "approve",
  "approve",
  "approve",
  "retarget",
  "deleteEnvironment",
  "deleteFork",
  "toggleReviewer",
];

/** Its fields are what was done, for the invariants to compare with what the product says. */
export class Pulls {
  /** Each has `runIds`, its runs against each base, and `isApproved`, since its base last changed. */
  all = [];
  canReviewerWrite = true;
  /** By name, the runs that had begun and the jobs that were running when it was deleted. */
  deletedEnvironments = new Map();

  constructor(world, dice) {
    Object.assign(this, { world, dice });
    const { app, repository } = world;
    this.reviewer = findAccount(app.db, REVIEWER);
    setCollaborator(app.db, repository, this.reviewer, "write");
    setRule(app, repository.id, { ...RULE, pattern: "*", queueTimeoutMinutes: 0 });
    const forkId = insertRepository(app, findAccount(app.db, STRANGER), { name: "site", isPrivate: false });
    this.fork = requireRepository(app.db, forkId);
    this.#open(repository, "main");
    this.#open(repository, "release");
    this.#open(this.fork, "main");
  }

  #actAs({ id, name }) {
    return { app: this.world.app, repository: this.world.repository, sender: { id, name, isJob: false } };
  }

  #open(head, base) {
    const act = this.#actAs({ id: head.ownerId, name: head.owner });
    const issue = insertIssue(act, { kind: "pull", title: "Change", body: "" });
    const source = { headRepositoryId: head.id, headOwner: head.owner, headBranch: "topic", pusherId: head.ownerId };
    insertPull(act.app.db, issue, { ...COMPARISON, ...SIZE, ...source, baseBranch: base, isDraft: 0 });
    const runIds = Object.fromEntries(BASES.map((name) => [name, []]));
    this.all.push({ id: issue.id, number: issue.number, isFork: head === this.fork, base, runIds, isApproved: false });
  }

  /** A run of one of the pull requests, or now and then of another branch at the same commit. */
  push(workflow, called) {
    if (this.dice.chance(15)) return this.world.push(workflow, called, false, { ref: "refs/heads/elsewhere" });
    const { number, base, isFork, runIds } = this.dice.pick(this.all);
    const trigger = { event: "pull_request", ref: `refs/pull/${number}/merge`, pullNumber: number };
    runIds[base].push(this.world.push(workflow, called, isFork, { ...trigger, headRef: "topic", baseRef: base }).id);
  }

  /** The name of something that happens between two steps, if anything does. */
  draw() {
    return this.dice.maybe(25, ...DECK);
  }

  async approve(pull = this.dice.pick(this.all)) {
    const review = { verdict: "approved", body: "", comments: [] };
    const { db } = this.world.app;
    db.transaction(await prepareReview(this.#actAs(this.reviewer), pullOf(db, pull), review));
    pull.isApproved = true;
  }

  retarget() {
    const { app, repository } = this.world;
    const pull = this.dice.pick(this.all);
    const base = this.dice.pick(BASES.filter((name) => name !== pull.base));
    recordNewBase(this.#actAs({ id: repository.ownerId, name: repository.owner }), pullOf(app.db, pull), base);
    Object.assign(pull, { base, isApproved: false });
  }

  deleteEnvironment() {
    const name = this.dice.pick(["reviewed", "timed"]);
    const runs = this.world.observe();
    removeEnvironment(this.world.app, this.world.repository.id, name);
    const running = runs.flatMap(({ jobs }) => jobs).filter(({ state }) => state === "running");
    this.deletedEnvironments.set(name, { runIds: runs.map(({ id }) => id), jobIds: running.map(({ id }) => id) });
  }

  deleteFork() {
    const { app } = this.world;
    app.db.transaction(() => deleteRepository(app, this.fork));
  }

  toggleReviewer() {
    const { app, repository } = this.world;
    if (this.canReviewerWrite) removeCollaborator(app.db, repository, this.reviewer);
    else setCollaborator(app.db, repository, this.reviewer, "write");
    this.canReviewerWrite = !this.canReviewerWrite;
  }
}

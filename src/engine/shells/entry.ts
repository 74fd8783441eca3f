// Which jobs can be entered, and by whom. A shell gives nobody more than pushing a workflow would.
import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { allOf, oneOf, quote } from "../../common/words.ts";
import { runnerById } from "../../fleet/runners.ts";
import { userRole } from "../../forge/access.ts";
import type { Repository } from "../../forge/repositories.ts";
import { ABILITIES } from "../../protocol/abilities.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { environmentOf } from "../advance/environments.ts";
import { Graph } from "../advance/graph.ts";
import { grantedPermissions } from "../claims/permissions.ts";
import { selectJobs } from "../reading/listing.ts";
import { currentJobs, type Job } from "../records/jobs.ts";
import { keptMachineOf, whyNotKept } from "../records/kept-machines.ts";
import { type Run, runById } from "../records/runs.ts";
import { loadFacts } from "../settle/load-facts.ts";

const HOLD = 'Use "Re-run and hold" (reviewos ci rerun --hold) to get one.';

/** With no selector: the one failed job, or else the one that is running. Failures that can be entered come first. */
export function chooseJob(db: Db, run: Run, selector?: string | number): Job {
  const jobs = selector === undefined ? currentJobs(db, run.id) : selectJobs(db, run, selector);
  const withSteps = jobs.filter(({ kind }) => kind === "steps");
  const preferences: ((job: Job) => boolean)[] = [
    (job) => job.plan?.steps?.isHeld === true && !isFinished(job.state),
    (job) => job.state === "failed" && !whyClosed(db, job),
    (job) => job.state === "running",
    (job) => job.state === "failed",
    () => true,
  ];
  const [job, ...others] = preferences.map((test) => withSteps.filter(test)).find(({ length }) => length > 0) ?? [];
  if (!job)
    refuse("conflict", `${selector === undefined ? "No job of this run" : "That job never"} runs on a machine.`);
  if (others.length === 0) return job;
  if (selector === undefined && run.state === "succeeded" && job.state !== "failed") {
    refuse("conflict", `No job of run ${run.number} failed, and only a failed job's machine is kept.`);
  }
  const names = [job, ...others].slice(0, 20).map(({ name }) => name);
  return refuse("invalid", `Say which job, with --job: ${oneOf(names)}.`);
}

/** Nothing if there is a machine that a shell could be opened on. */
export function whyClosed(db: Db, job: Job): string | undefined {
  const name = quote(job.name);
  if (job.replacedIn !== null) return `${name} has been run again. Open a shell in its latest attempt.`;
  if (job.state === "failed") {
    const machine = keptMachineOf(db, job.id);
    if (!machine && job.failure === "visited") return `${name} has ended, and its machine was not kept. Re-run it.`;
    const reason = whyNotKept(machine);
    return reason && `${name} has no machine to open a shell on. ${reason} ${HOLD}`;
  }
  if (isFinished(job.state)) return `${name} has ended as ${job.state}, and only a failed job's machine is kept.`;
  if (job.runnerId === null) return `${name} has not started yet.`;
  const runner = runnerById(db, job.runnerId);
  if (runner?.profile?.abilities?.includes(ABILITIES.shells) !== false) return undefined;
  return `The runner ${quote(runner.name)} opens no shells: it is of an older release, or has them turned off.`;
}

/** For somebody who has write access. Nothing if they may go in. */
export function whyNotAdmitted(app: App, actor: Actor, repository: Repository, job: Job): string | undefined {
  if (actor.kind !== "user") return "Only a person can open a shell.";
  const { user } = actor;
  const runner = job.runnerId === null ? undefined : runnerById(app.db, job.runnerId);
  if (!user.isAdmin && (runner?.profile?.administrators_only ?? !runner)) {
    return "This job's runner may be able to read the server's data, so only the server's administrators may go in.";
  }
  if (userRole(app.db, user, repository) === "admin") return undefined;

  const facts = loadFacts(app, runById(app.db, job.runId) as Run);
  const environment = job.plan?.steps?.environment?.name;
  if (environment) {
    const { reviewers = [] } = environmentOf(facts, job) ?? {};
    if (reviewers.includes(user.name)) return undefined;
    const others = reviewers.length > 0 ? ` and its reviewers (${allOf(reviewers)})` : "";
    return `This job has the environment ${quote(environment)}, so only the repository's administrators${others} may go in.`;
  }
  const hasIdentity = grantedPermissions(new Graph(facts), job)["id-token"] === "write";
  return hasIdentity
    ? "This job can ask for an identity token, so only the repository's administrators may go in."
    : undefined;
}

// Holds a job until its environment's rules let it through. One that the repository has not configured has none.
import { isoTime, MINUTE } from "../../common/time.ts";
import { allOf, oneOf, quote } from "../../common/words.ts";
import { BRANCHES, shortName } from "../../git/refs.ts";
import { matcher } from "../../workflow/patterns.ts";
import { type Environment, environmentNamed } from "../records/environments.ts";
import type { Job } from "../records/jobs.ts";
import { isTried } from "../records/tried.ts";
import type { Facts } from "./facts.ts";
import { move, type Transition } from "./transitions.ts";

export function environmentOf({ environments }: Facts, { plan }: Job): Environment | undefined {
  return environmentNamed(environments, plan?.steps?.environment?.name);
}

/** The branch policy refuses rather than holds: somebody who is asked often enough would approve one day. */
export function whyBarred(facts: Facts, job: Job): string | undefined {
  const environment = environmentOf(facts, job);
  if (!environment) return whyOrphaned(facts, job);
  const { name, branches } = environment;
  if (isTried(facts.run)) {
    return `A tried run cannot use the environment ${quote(name)}. Push the change, or choose other jobs with --job.`;
  }
  if (branches.length === 0) return undefined;
  const policy = `The environment ${quote(name)} takes deployments only from ${allOf(branches)}`;
  if (!matcher(branches.map(asRefPattern))(facts.run.ref)) {
    return `${policy}, and this is ${quote(shortName(facts.run.ref))}.`;
  }
  const steerer = facts.input.triggeredBy?.steeredBy;
  return steerer && `${policy}, and ${steerer} set this run's "env" from elsewhere. Pass "inputs" instead.`;
}

/** A run that began under an environment's rules does not get past them by their being deleted. */
function whyOrphaned({ deletedEnvironments }: Facts, { plan }: Job): string | undefined {
  const wanted = plan?.steps?.environment?.name.toLowerCase();
  const name = deletedEnvironments.find((each) => each.toLowerCase() === wanted);
  return (
    name && `The environment ${quote(name)} was deleted after this run began. Create it again, or start a new run.`
  );
}

/** So that a tag named main is not taken for the branch. */
function asRefPattern(pattern: string): string {
  return /^!?refs\//.test(pattern) ? pattern : pattern.replace(/^!?/, `$&${BRANCHES}`);
}

/** The pause that the job has to make first, if any. The timer runs while the reviewers think. */
export function environmentPause(facts: Facts, job: Job, now: number): Transition | undefined {
  const environment = environmentOf(facts, job);
  if (!environment) return undefined;
  const { name, reviewers, waitMinutes } = environment;
  // The clock may have gone back since it was first held.
  const heldAt = Math.min(job.heldAt ?? now, now);
  if (reviewers.length > 0 && !reviewers.includes(job.openedBy ?? "")) {
    const reason = `Waiting for ${oneOf(reviewers)} to approve the deployment to ${quote(name)}.`;
    return move(job, "paused", reason, { heldAt, deadline: null });
  }
  const deadline = heldAt + waitMinutes * MINUTE;
  if (deadline <= now) return undefined;
  const reason = `The environment ${quote(name)} holds it until ${isoTime(deadline)}.`;
  return move(job, "paused", reason, { heldAt, deadline });
}

export function awaitsReview({ state, plan, deadline }: Job): boolean {
  return state === "paused" && plan?.steps?.environment !== undefined && deadline === null;
}

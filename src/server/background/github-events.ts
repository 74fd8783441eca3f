// GitHub's events about labels, forks, refs, deployments, checks, runs and jobs.
import type { Sender } from "../../accounts/actor.ts";
import type { JsonObject } from "../../common/json.ts";
import { hasListener, offerToDefaultBranch } from "../../engine/dispatch/offer.ts";
import { activityType, describeRunEvent } from "../../engine/dispatch/workflow-run.ts";
import * as checkEvents from "../../engine/reading/check-events.ts";
import { detailsOf } from "../../engine/reading/run-details.ts";
import { jobById } from "../../engine/records/jobs.ts";
import { atAttempt, type Run, runById, runPath } from "../../engine/records/runs.ts";
import { type Repository, repositoryById } from "../../forge/repositories.ts";
import { NO_COMMIT, shortName } from "../../git/refs.ts";
import { githubDeploymentEvent } from "../../github/deployments.ts";
import { githubLabelEvent } from "../../github/issues.ts";
import { githubRefEvent } from "../../github/pushes.ts";
import { githubRepository } from "../../github/repositories.ts";
import { githubJob } from "../../github/runs.ts";
import { githubProgress } from "../../github/states.ts";
import { githubUser } from "../../github/users.ts";
import { listSteps } from "../../results/steps.ts";
import type { App } from "../../store/app.ts";
import type { Event, Events } from "../../store/outbox.ts";
import type { BackgroundWork } from "./background-work.ts";
import { type Described, webhookForwarder } from "./webhook-forwarder.ts";

export const GITHUB_EVENTS: BackgroundWork = {
  subscribe(app) {
    subscribeRepositoryEvents(app);
    forwardRefs(app);
    forwardDeployments(app);
    forwardRuns(app);
  },
};

/** `title` says what happened, for a run's title and a chat's message. */
type TitledPayload = { title: string; payload: JsonObject & { action?: string } } | undefined;

/** Sends an event to the webhooks that want it, and offers it to the default branch's workflows. */
function publish<Type extends keyof Events>(
  app: App,
  type: Type,
  name: string,
  describe: (event: Event<Type>, repository: Repository) => TitledPayload | Promise<TitledPayload>,
): void {
  const senderOf = (event: Event<Type>): Sender => (event as { sender: Sender }).sender;
  webhookForwarder(app, { isForPrograms: true })(type, name, async (event, repository, home) => {
    const titled = await describe(event, repository);
    const payload = { ...titled?.payload, sender: githubUser(app.url, senderOf(event)) };
    return titled && { action: titled.payload.action, payload, summary: titled.title, url: home };
  });
  app.outbox.subscribe(`${name} triggers`, type, async (event) => {
    const repository = repositoryById(app.db, event.repositoryId);
    const titled = repository && hasListener(app, repository, name) && (await describe(event, repository));
    if (!repository || !titled) return;
    const offer = { repository, event: name, cause: `${name} ${event.id}`, sender: senderOf(event), ...titled };
    await offerToDefaultBranch(app, { ...offer, facts: { type: titled.payload.action } });
  });
}

function subscribeRepositoryEvents(app: App): void {
  publish(app, "label.activity", "label", (activity, repository) => ({
    title: `${activity.sender.name} ${activity.action} the label ${activity.label.name}`,
    payload: githubLabelEvent(app.url, repository, activity),
  }));
  publish(app, "repository.forked", "fork", ({ forkId }) => {
    const fork = repositoryById(app.db, forkId);
    return fork && { title: `Forked to ${fork.fullName}`, payload: { forkee: githubRepository(app.url, fork) } };
  });
  publish(app, "check.reported", "status", (event, repository) => checkEvents.statusEvent(app, repository, event));
  publish(app, "check.reported", "check_run", (event, repository) => checkEvents.checkRunEvent(app, repository, event));
  publish(app, "check.reported", "check_suite", (event, repository) =>
    checkEvents.checkSuiteEvent(app, repository, event),
  );
}

function forwardRefs(app: App): void {
  for (const [name, end] of [
    ["create", "before"],
    ["delete", "after"],
  ] as const) {
    webhookForwarder(app, { isForPrograms: true })("ref.updated", name, (update, repository, home) => {
      if (update.isQuiet || update[end] !== NO_COMMIT) return undefined;
      const payload = { ...githubRefEvent(repository, update.ref), sender: githubUser(app.url, update.sender) };
      return { payload, summary: `${update.sender.name} ${name}d ${shortName(update.ref)}`, url: home };
    });
  }
}

function forwardDeployments(app: App): void {
  for (const name of ["deployment", "deployment_status"]) {
    webhookForwarder(app, { isForPrograms: true })("deployment.activity", name, (activity, repository, home) => {
      const { event, payload } = githubDeploymentEvent(app.url, repository, activity);
      if (event !== name) return undefined;
      const summary = `Deployment to ${activity.deployment.environment}: ${activity.status?.state ?? "created"}`;
      const sender = githubUser(app.url, activity.sender);
      return { action: payload.action, payload: { ...payload, sender }, summary, url: `${home}/deployments` };
    });
  }
}

/** As on GitHub, a job's check starts no workflow. `workflow_run` does, by its own rules. */
function forwardRuns(app: App): void {
  const { db, url } = app;
  const forward = webhookForwarder(app, { isForPrograms: true });
  const about = (repository: Repository, run: Run, titled: TitledPayload): Described => {
    if (!titled) return undefined;
    const sender = githubUser(url, { id: detailsOf(db, run).actorId, name: run.actor });
    const { payload, title: summary } = titled;
    return {
      action: payload.action,
      payload: { ...payload, sender },
      summary,
      url: url + runPath(repository, run),
      run,
    };
  };
  const runOf = ({ runId, attempt, to }: Event<"run.transitioned">): Run | undefined => {
    const run = runById(db, runId);
    return run && { ...atAttempt(db, run, attempt), state: to };
  };

  forward("run.transitioned", "workflow_run", async (event, repository) => {
    const [run, action] = [runOf(event), activityType(event)];
    if (!run || !action) return undefined;
    const payload = { ...(await describeRunEvent(app, repository, run, action)), action };
    return about(repository, run, { title: `${run.workflowName} #${run.number}: ${run.state}`, payload });
  });
  forward("run.transitioned", "check_suite", async (event, repository) => {
    const run = runOf(event);
    return run && about(repository, run, await checkEvents.runSuiteEvent(app, repository, run));
  });
  forward("job.transitioned", "workflow_job", ({ jobId, to }, repository) => {
    const job = jobById(db, jobId);
    const run = job && runById(db, job.runId);
    // Autoscalers count these, so each job is queued once and only when a runner could take it.
    if (!job?.plan?.steps || !run || to === "blocked" || to === "cancelling") return undefined;
    const { status: action } = githubProgress(to);
    const steps = action === "completed" ? listSteps(db, jobId) : [];
    const shown = { ...job, state: to, steps, finishedAt: action === "completed" ? job.finishedAt : null };
    const payload = { action, workflow_job: githubJob(url, repository, run, shown) };
    return about(repository, run, { title: `${job.name}: ${to}`, payload });
  });
  forward("job.transitioned", "check_run", async ({ jobId, to }, repository) => {
    const job = jobById(db, jobId);
    const run = job && runById(db, job.runId);
    if (!job || !run) return undefined;
    return about(repository, run, await checkEvents.jobCheckEvent(app, repository, run, { ...job, state: to }));
  });
}

// Turns outbox events into webhook deliveries. Forge events have GitHub's payloads, and the rest the API's own shapes.

import type { Sender } from "../../accounts/actor.ts";
import { issuePath, milestonePath } from "../../common/links.ts";
import { count } from "../../common/words.ts";
import { describeUpdate } from "../../engine/dispatch/push-details.ts";
import { jobById } from "../../engine/records/jobs.ts";
import { atAttempt, runById } from "../../engine/records/runs.ts";
import { NO_COMMIT, shortName } from "../../git/refs.ts";
import { githubEventName, githubIssueEvent } from "../../github/issue-events.ts";
import { githubMilestoneEvent } from "../../github/milestones.ts";
import { githubPush } from "../../github/pushes.ts";
import { githubReleaseEvent } from "../../github/releases.ts";
import { githubMoveChanges } from "../../github/repositories.ts";
import { githubUser } from "../../github/users.ts";
import { webhooksWanting } from "../../notifications/webhooks.ts";
import { summariseJob, summariseRun } from "../../operations/runs/shapes.ts";
import { summariseMonitor, summariseTestRun } from "../../operations/test-results/shapes.ts";
import type { App } from "../../store/app.ts";
import { webhookForwarder } from "./webhook-forwarder.ts";

export function subscribeWebhooks(app: App): void {
  forwardForgeEvents(app);
  forwardTransitions(app);
  forwardTestEvents(app);
}

function forwardForgeEvents(app: App): void {
  const { url } = app;
  const forward = webhookForwarder(app);
  const sent = (sender: Sender, payload: object): object => ({ ...payload, sender: githubUser(url, sender) });

  forward("issue.activity", githubEventName, (activity, repository) => {
    const described = githubIssueEvent(url, repository, activity);
    if (!described) return undefined;
    const { sender, issue } = activity;
    const { action } = described.payload;
    const deed = `${action.replaceAll("_", " ")} ${partNamedBy(described.event)}`;
    const summary = `${sender.name}: ${deed}#${issue.number}, ${issue.title}`;
    return { action, payload: sent(sender, described.payload), summary, url: url + issuePath(repository, issue) };
  });

  forward("milestone.activity", "milestone", (activity, repository) => {
    const { action, sender, milestone } = activity;
    const payload = sent(sender, githubMilestoneEvent(url, repository, activity));
    const summary = `${sender.name} ${action} the milestone ${milestone.title}`;
    return { action, payload, summary, url: url + milestonePath(repository, milestone) };
  });

  forward("ref.updated", "push", async (update, repository, home) => {
    if (update.isQuiet) return undefined;
    const isDeletion = update.after === NO_COMMIT;
    return {
      payload: sent(update.sender, githubPush(url, repository, update, await describeUpdate(app, repository, update))),
      summary: `${update.sender.name} ${isDeletion ? "deleted" : "pushed to"} ${shortName(update.ref)}`,
      url: isDeletion ? home : `${home}/commit/${update.after}`,
    };
  });

  forward("release.activity", "release", (activity, repository, home) => {
    const { fact, sender, release } = activity;
    const payload = sent(sender, githubReleaseEvent(url, repository, activity));
    const summary = `${sender.name} ${fact.kind} the release ${release.tag}`;
    return { action: fact.kind, payload, summary, url: `${home}/releases` };
  });

  forward("repository.moved", "repository", (move, { fullName }, home) => {
    const { action, from, sender } = move;
    const summary = `${sender.name} ${action} ${from.owner}/${from.name} to ${fullName}`;
    return { action, payload: sent(sender, { changes: githubMoveChanges(url, move) }), summary, url: home };
  });
}

function forwardTransitions(app: App): void {
  const { db, outbox } = app;
  const forward = webhookForwarder(app);

  forward("run.transitioned", "run:transitioned", ({ runId, attempt, from, to }, repository) => {
    const run = runById(db, runId);
    if (!run) return undefined;
    const shown = summariseRun(app, repository, { ...atAttempt(db, run, attempt), state: to });
    const summary = `${run.workflowName} #${run.number} on ${run.branch ?? shortName(run.ref)}: ${to}. ${run.title}`;
    return { action: to, payload: { from, run: shown }, summary, url: shown.url, run };
  });

  outbox.wantedWhere("job.transitioned", (repositoryId) => {
    return webhooksWanting(db, repositoryId, ["job:transitioned", "workflow_job", "check_run"]).length > 0;
  });
  forward("job.transitioned", "job:transitioned", ({ jobId, to }, repository) => {
    const job = jobById(db, jobId);
    const run = job && runById(db, job.runId);
    if (!job || !run) return undefined;
    const payload = { job: summariseJob({ ...job, state: to }), run: summariseRun(app, repository, run) };
    const summary = `${job.name} in ${run.workflowName} #${run.number}: ${to}`;
    return { action: to, payload, summary, url: `${payload.run.url}?job=${job.id}`, run };
  });
}

function forwardTestEvents(app: App): void {
  const forward = webhookForwarder(app);

  forward("test.recorded", "test:recorded", ({ run }, _repository, home) => {
    const summary = `${run.suite} on ${run.branch}: ${run.passed} passed, ${run.failed} failed`;
    return {
      action: run.verdict,
      payload: { test_run: summariseTestRun(run) },
      summary,
      url: `${home}/tests/run/${run.id}`,
    };
  });

  forward("test.flaky", "test:flaky", ({ run, total, tests }, _repository, home) => {
    const summary = `${count(total, "test")} of ${run.suite} became flaky, starting with ${tests[0]?.name}`;
    return {
      payload: { test_run: summariseTestRun(run), total, tests },
      summary,
      url: `${home}/tests/${tests[0]?.id}`,
    };
  });

  forward("test.monitor", "test:monitor", ({ action, monitor }, _repository, home) => {
    const summary = `The ${monitor.condition} monitor of ${monitor.suite}: ${action}`;
    return { action, payload: { monitor: summariseMonitor(monitor) }, summary, url: `${home}/tests/settings` };
  });
}

function partNamedBy(event: string): string {
  if (event.endsWith("comment")) return "a comment on ";
  return event.endsWith("review") ? "a review of " : "";
}

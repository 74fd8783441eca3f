// Turns outbox events into webhook deliveries. Forge events have GitHub's payloads, and the rest the API's own shapes.

import type { Sender } from "../../accounts/actor.ts";
import { issuePath, milestonePath } from "../../common/links.ts";
import { count } from "../../common/words.ts";
import { describeUpdate } from "../../engine/dispatch/push-details.ts";
import { isCausedByFork } from "../../engine/records/fork-origin.ts";
import { jobById } from "../../engine/records/jobs.ts";
import { atAttempt, type Run, runById } from "../../engine/records/runs.ts";
import { type Repository, repositoryById } from "../../forge/repositories.ts";
import { NO_COMMIT, shortName } from "../../git/refs.ts";
import { githubEventName, githubIssueEvent } from "../../github/issue-events.ts";
import { githubMilestoneEvent } from "../../github/milestones.ts";
import { githubPush } from "../../github/pushes.ts";
import { githubReleaseEvent } from "../../github/releases.ts";
import { githubMoveChanges } from "../../github/repositories.ts";
import { githubUser } from "../../github/users.ts";
import { enqueue, type WebhookMessage } from "../../notifications/deliveries.ts";
import { webhooksWanting } from "../../notifications/webhooks.ts";
import { summariseJob, summariseRun } from "../../operations/runs/shapes.ts";
import { summariseMonitor, summariseTestRun } from "../../operations/test-results/shapes.ts";
import type { App } from "../../store/app.ts";
import type { Event, Events } from "../../store/outbox.ts";

/** `run` is the one that it is about, if any. A fork's is not announced in a chat. */
type Described = (Omit<WebhookMessage, "event"> & { run?: Run }) | undefined;
type Describer<Type extends keyof Events> = (
  event: Event<Type>,
  repository: Repository,
  home: string,
) => Described | Promise<Described>;

export function subscribeWebhooks(app: App): void {
  const { db, url, outbox } = app;

  /** Nothing is described unless some webhook wants it. */
  function forward<Type extends keyof Events>(
    type: Type,
    named: string | ((event: Event<Type>) => string),
    describe: Describer<Type>,
  ): void {
    outbox.subscribe("webhooks", type, async (event) => {
      const name = typeof named === "string" ? named : named(event);
      if (webhooksWanting(db, event.repositoryId, name).length === 0) return;
      const repository = repositoryById(db, event.repositoryId);
      const described = repository && (await describe(event, repository, `${url}/${repository.fullName}`));
      if (!repository || !described) return;
      const isQuiet = described.run && isCausedByFork(db, described.run);
      db.transaction(() => {
        for (const webhook of webhooksWanting(db, repository.id, name, described.action)) {
          if (webhook.format === "slack" && isQuiet) continue;
          enqueue(app, repository, webhook, { ...described, event: name }, event.id);
        }
      });
    });
  }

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

  forward("run.transitioned", "run:transitioned", ({ runId, attempt, from, to }, repository) => {
    const run = runById(db, runId);
    if (!run) return undefined;
    const shown = summariseRun(app, repository, { ...atAttempt(db, run, attempt), state: to });
    const summary = `${run.workflowName} #${run.number} on ${run.branch ?? shortName(run.ref)}: ${to}. ${run.title}`;
    return { action: to, payload: { from, run: shown }, summary, url: shown.url, run };
  });

  outbox.wantedWhere(
    "job.transitioned",
    (repositoryId) => webhooksWanting(db, repositoryId, "job:transitioned").length > 0,
  );
  forward("job.transitioned", "job:transitioned", ({ jobId, to }, repository) => {
    const job = jobById(db, jobId);
    const run = job && runById(db, job.runId);
    if (!job || !run) return undefined;
    const payload = { job: summariseJob({ ...job, state: to }), run: summariseRun(app, repository, run) };
    const summary = `${job.name} in ${run.workflowName} #${run.number}: ${to}`;
    return { action: to, payload, summary, url: `${payload.run.url}?job=${job.id}`, run };
  });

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

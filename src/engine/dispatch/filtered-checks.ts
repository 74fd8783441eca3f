// A workflow that a path filter turns away never reports, and a pull request that requires its jobs would hang.
import { NO_DETAILS, recordCheck } from "../../forge/checks.ts";
import { checksOfPull, subjectOfPull } from "../../forge/own-checks.ts";
import type { Pull } from "../../forge/pulls/pulls.ts";
import { checksFor } from "../../forge/required-checks.ts";
import { BRANCHES } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import { type TurnedAway, turnedAway } from "../../workflow/filters.ts";
import { pathOf } from "../records/jobs.ts";
import { checkOrigin } from "../settle/job-checks.ts";
import { namesOfSkippedJob } from "../settle/skipped-names.ts";
import type { WorkflowFile } from "./files.ts";
import { scopeWithoutRun, type Trigger } from "./start-run.ts";

declare module "../../store/outbox.ts" {
  interface Events {
    "checks.filtered": { issueId: number };
  }
}

/** A workflow that listens for an event, and what its filters make of the pull request. */
type Listener = { event: string; file: WorkflowFile; refusal?: TurnedAway };

/**
 * Reports their jobs as skipped. `trigger.changed` is the whole pull request's, even for `push` workflows: otherwise a
 * last push that only touched the docs would pass a check that the push before it failed.
 */
export function reportFilteredChecks(
  app: App,
  pull: Pull,
  trigger: Trigger,
  filesByEvent: Record<string, WorkflowFile[]>,
): void {
  const reported = new Set(checksOfPull(app.db, pull).map(({ origin }) => origin));
  const silent = listenersOf(pull, trigger, filesByEvent).filter(({ event, file }) => {
    return !reported.has(checkOrigin(file.path, event));
  });
  const filtered = silent.filter(({ refusal }) => refusal?.filter === "paths");
  if (filtered.length === 0) return;

  // A run that is held back, as an unapproved one is, has no checks yet. A skip must not answer in its place.
  const heldBack = silent.filter((listener) => !listener.refusal && runsOnNewCode(listener));
  const owed = heldBack.flatMap((listener) => jobsOf(app, pull, trigger, listener));
  const pending = owed.map(({ name }) => ({ name, state: "queued" as const }));

  const subject = { ...NO_DETAILS, repositoryId: pull.repositoryId, sha: pull.headSha, ...subjectOfPull(pull) };
  app.db.transaction(() => {
    for (const listener of filtered) {
      const origin = checkOrigin(listener.file.path, listener.event);
      const description = listener.refusal?.reason ?? null;
      for (const { slot, name } of jobsOf(app, pull, trigger, listener)) {
        if (checksFor(name, pending).length > 0) continue;
        recordCheck(app, { ...subject, origin, slot, name, state: "skipped", description });
      }
    }
    app.outbox.emit(pull.repositoryId, "checks.filtered", { issueId: pull.id });
  });
}

function listenersOf(pull: Pull, { changed }: Trigger, filesByEvent: Record<string, WorkflowFile[]>): Listener[] {
  return Object.entries(filesByEvent).flatMap(([event, files]) => {
    const facts = { name: event, changed, branch: event === "push" ? pull.headBranch : pull.baseBranch };
    return files.flatMap((file) => {
      const filters = file.version.definition?.on.events[event];
      return filters ? [{ event, file, refusal: turnedAway(filters, facts) }] : [];
    });
  });
}

function runsOnNewCode({ event, file }: Listener): boolean {
  const types = file.version.definition?.on.events[event]?.types;
  return event !== "push" && (!types?.length || types.includes("synchronize"));
}

function jobsOf(app: App, pull: Pull, trigger: Trigger, { event, file }: Listener): { slot: string; name: string }[] {
  const asPush = { ref: BRANCHES + pull.headBranch, headRef: undefined, baseRef: undefined };
  const ref = event === "pull_request_target" ? BRANCHES + pull.baseBranch : trigger.ref;
  const scope = scopeWithoutRun(app, { ...trigger, event, ref, ...(event === "push" ? asPush : {}) }, file);
  return Object.entries(file.version.definition?.jobs ?? {}).flatMap(([key, definition]) => {
    const job = { repositoryId: pull.repositoryId, path: file.path, caller: "", key };
    const names = namesOfSkippedJob(app.db, job, definition, scope);
    return names.map((name, leg) => ({ slot: pathOf({ ...job, leg }), name }));
  });
}

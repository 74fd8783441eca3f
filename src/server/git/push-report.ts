import { runsStartedBy } from "../../engine/dispatch/push.ts";
import { inputOf, type Run, runPath } from "../../engine/runs.ts";
import type { Repository } from "../../forge/repositories.ts";
import { shortName } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";

/** What `git push` prints: each run that it started with its link, and each error in a workflow file. */
export function describePush(app: App, repository: Repository, eventIds: number[]): string {
  const describe = (run: Run): string => {
    const link = app.url + runPath(repository, run);
    const { fault } = inputOf(app.db, run);
    if (fault) return `\n${fault}\n${run.workflowName} could not start: ${link}\n`;
    return `Started run ${run.number} of ${run.workflowName} on ${shortName(run.ref)}: ${link}\n`;
  };
  const isNew = repository.pushedAt === null && eventIds.length > 0;
  const welcome = isNew ? `${repository.fullName} is at ${app.url}/${repository.fullName}\n` : "";
  const report = welcome + runsStartedBy(app, repository, eventIds).map(describe).join("");
  // Names and excerpts come from the pushed files, and this text goes to a terminal.
  return report.replace(/[^\P{Cc}\n]/gu, " ");
}

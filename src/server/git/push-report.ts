import { issuePath } from "../../common/links.ts";
import { runsStartedBy } from "../../engine/dispatch/push.ts";
import { inputOf, listRuns, type Run, runPath } from "../../engine/records/runs.ts";
import { openPullsFrom, type Pull, pullRef } from "../../forge/pulls/pulls.ts";
import { mustFastForward, noForcePush } from "../../forge/ref-guards.ts";
import type { Announcement } from "../../forge/refs.ts";
import { tipOf } from "../../forge/refs.ts";
import { gitDirectory, type Repository, repositoryById } from "../../forge/repositories.ts";
import type { PushRequest, RefCommand } from "../../git/packets.ts";
import { branchOf, isAncestor, NO_COMMIT, shortName } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";

const MOST_BRANCHES_DESCRIBED = 5;
const MOST_RUNS_OF_A_PULL = 50;

/** What `git push` prints: the runs that it started or did not, errors in workflow files, and the way to a pull request. */
export async function describePush(
  app: App,
  repository: Repository,
  { commands, options }: PushRequest,
  { eventIds, notes }: Announcement,
): Promise<string> {
  const isNew = repository.pushedAt === null && eventIds.length + notes.length > 0;
  const parts = isNew ? [`${repository.fullName} is at ${app.url}/${repository.fullName}\n`] : [];
  parts.push(...runsStartedBy(app, repository, eventIds).map((run) => describeRun(app, repository, run)));
  parts.push(...notes.map((note) => `${note}\n`));
  if (options.length > 0) parts.push(describeOptions(options));
  for (const command of isNew ? [] : commands.slice(0, MOST_BRANCHES_DESCRIBED)) {
    parts.push(await describeBranch(app, repository, command));
  }
  // Names and excerpts come from the pushed files, and this text goes to a terminal.
  return parts.join("").replace(/[^\P{Cc}\n]/gu, " ");
}

/** Other forges give some of them a meaning, which whoever sent one may be counting on. */
function describeOptions(options: string[]): string {
  const names = new Set(options.map((option) => option.trim().replace(/=.*/s, "")));
  const advice = names.has("ci.skip") ? ' To start no runs, put "[skip ci]" in the commit\'s message.' : "";
  return `Push options have no effect here: ${[...names].join(", ")}.${advice}\n`;
}

function describeRun(app: App, repository: Repository, run: Run): string {
  const link = app.url + runPath(repository, run);
  const { fault } = inputOf(app.db, run);
  if (fault) return `\n${fault}\n${run.workflowName} could not start: ${link}\n`;
  return `Started run ${run.number} of ${run.workflowName} on ${shortName(run.ref)}: ${link}\n`;
}

async function describeBranch(app: App, repository: Repository, command: RefCommand): Promise<string> {
  const { ref, before, after } = command;
  const branch = branchOf(ref);
  if (!branch || after === NO_COMMIT) return "";
  if (tipOf(app.db, repository, branch) !== after) {
    if (!mustFastForward(app.db, repository, command)) return "";
    return (await isAncestor(gitDirectory(app, repository), before, after)) ? "" : `${noForcePush(ref)}\n`;
  }

  const pulls = openPullsFrom(app.db, repository, branch).filter(({ repositoryId }) => repositoryId === repository.id);
  if (pulls.length > 0) return pulls.map((pull) => describePull(app, repository, pull)).join("");
  if (before !== NO_COMMIT || branch === repository.defaultBranch) return "";
  const parent = repository.forkOfId === null ? undefined : repositoryById(app.db, repository.forkOfId);
  const query = new URLSearchParams({ head: parent ? `${repository.owner}:${branch}` : branch });
  return `Open a pull request for ${branch}: ${app.url}/${(parent ?? repository).fullName}/pulls/new?${query}\n`;
}

function describePull(app: App, repository: Repository, pull: Pull): string {
  const onHead = listRuns(app.db, repository.id, { sha: pull.headSha }, MOST_RUNS_OF_A_PULL).reverse();
  const runs = onHead.filter(({ ref }) => ref === pullRef(pull, "merge"));
  const link = `Updated pull request #${pull.number}: ${app.url}${issuePath(repository, pull)}\n`;
  return runs.map((run) => describeRun(app, repository, run)).join("") + link;
}

// What follows from a commit's reports: its branches' totals, and the check on its pull requests.
import { type CheckSource, listChecks, NO_DETAILS, recordCheck } from "../forge/checks.ts";
import { checksOfPull, subjectOfPull } from "../forge/own-checks.ts";
import { loadPulls, type Pull, pullsAtCommits } from "../forge/pulls/pulls.ts";
import { type Repository, repositoryById } from "../forge/repositories.ts";
import { PULLS } from "../git/update-refs.ts";
import { namesOf } from "../results/reports/expected.ts";
import { type App, announce } from "../store/app.ts";
import { isAwaitingReports, missingOnRef, silentReporters } from "./awaited.ts";
import { recordTotals } from "./history.ts";
import { mergeReports } from "./merged.ts";
import { reportsOnRef, subjectsOfCommit } from "./reports.ts";
import { coverageSettingsOf, hasMinimum } from "./settings.ts";
import { coverageOf, isPullAwaitingReports } from "./subject.ts";
import { AWAITING_REPORTS, judgeCoverage, type Verdict } from "./verdict.ts";

const CHECK = { name: "coverage", slot: "coverage", origin: "minimums" };

/** It works from what is there now, so it can be called again, late or out of order. */
export async function publishCoverage(app: App, repositoryId: number, sha: string): Promise<void> {
  const subjects = subjectsOfCommit(app.db, repositoryId, sha);
  const mayMatter = subjects.length > 0 || hasMinimum(coverageSettingsOf(app.db, repositoryId));
  const repository = mayMatter && repositoryById(app.db, repositoryId);
  if (!repository) return;

  for (const { ref, branch } of subjects) {
    const isOfQueue = ref.startsWith(PULLS) && ref.endsWith("/queue");
    if (branch === null && !isOfQueue) continue;
    // Half of the shards would show as a fall.
    const isPending = isAwaitingReports(app.db, repositoryId, sha, { pullNumber: null, ref });
    const reports = reportsOnRef(app.db, { repositoryId, sha, ref }).filter((report) => report.branch === branch);
    const project = isPending ? undefined : (await mergeReports(app, repository, reports))?.totals;
    const missing = missingOnRef(app.db, { repositoryId, sha, ref }, reports);
    if (branch === null) {
      // Its changed lines were judged on the pull request.
      const verdict = project && judgeCoverage({ project, missing }, coverageSettingsOf(app.db, repositoryId));
      const url = `/${repository.fullName}/coverage?sha=${sha}`;
      publishCheck(app, { repositoryId, sha, pullNumber: 0, ref }, url, isPending ? AWAITING_REPORTS : verdict);
    } else if (!isPending) {
      recordTotals(app, { repositoryId, branch, sha }, missing.length === 0 ? project : undefined);
    }
  }
  for (const pull of pullsAtCommits(app.db, repository, [sha])) {
    if (pull.headSha !== sha) continue;
    await publishPullCheck(app, repository, pull);
    announce(app, `issue:${pull.id}`);
  }
  announce(app, `repository:${repositoryId}`);
}

/** For when a pull request is opened or given another base after its head was reported on. */
export async function publishForPull(app: App, repositoryId: number, issueId: number): Promise<void> {
  if (!hasMinimum(coverageSettingsOf(app.db, repositoryId))) return;
  const repository = repositoryById(app.db, repositoryId);
  const pull = loadPulls(app.db, [issueId]).get(issueId);
  if (repository && pull) await publishPullCheck(app, repository, pull);
}

export async function publishForOpenPulls(app: App, repositoryId: number): Promise<void> {
  const shas = app.db.column<string>(
    `SELECT DISTINCT headSha FROM issues JOIN pulls ON issueId = issues.id
     WHERE repositoryId = $repositoryId AND kind = 'pull' AND state = 'open'`,
    { repositoryId },
  );
  for (const sha of shas) await publishCoverage(app, repositoryId, sha);
}

async function publishPullCheck(app: App, repository: Repository, pull: Pull): Promise<void> {
  const { number, headSha: sha } = pull;
  if (pull.state !== "open") return;
  const url = `/${repository.fullName}/coverage?pull=${number}`;
  const source = { repositoryId: repository.id, sha, ...subjectOfPull(pull) };
  if (subjectsOfCommit(app.db, repository.id, sha).length > 0) {
    return publishCheck(app, source, url, await judgePull(app, repository, pull));
  }
  const checks = checksOfPull(app.db, pull);
  // Its reports may have been swept, and its verdict stands.
  if (checks.some(({ origin, state }) => origin === CHECK.origin && state !== "skipped")) return;
  const { skipped, areAllSkipped } = silentReporters(app.db, repository.id, checks, []);
  const description = `Nothing was measured, because ${namesOf(skipped).join(", ")} was skipped.`;
  publishCheck(app, source, url, areAllSkipped ? { state: "skipped", description } : undefined);
}

async function judgePull(app: App, repository: Repository, pull: Pull): Promise<Verdict | undefined> {
  const settings = coverageSettingsOf(app.db, repository.id);
  if (!hasMinimum(settings)) return undefined;
  if (isPullAwaitingReports(app.db, pull)) return AWAITING_REPORTS;
  const coverage = await coverageOf(app, repository, { sha: pull.headSha, pull });
  return coverage && judgeCoverage({ ...coverage, project: coverage.merged.totals }, settings);
}

/** With no verdict or no minimum there is no check, so a branch that requires it goes on waiting. */
function publishCheck(app: App, source: Omit<CheckSource, "origin">, url: string, verdict: Verdict | undefined): void {
  const { db } = app;
  db.transaction(() => {
    const present = listChecks(db, source.repositoryId, source.sha).find(({ origin, pullNumber, ref }) => {
      return origin === CHECK.origin && pullNumber === source.pullNumber && ref === source.ref;
    });
    if (!verdict || !hasMinimum(coverageSettingsOf(db, source.repositoryId))) {
      if (present) db.run("DELETE FROM checks WHERE id = $id", { id: present.id });
    } else if (present?.state !== verdict.state || present.description !== verdict.description) {
      recordCheck(app, { ...NO_DETAILS, ...source, ...CHECK, ...verdict, url });
    }
  });
}

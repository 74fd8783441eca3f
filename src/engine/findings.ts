// Everything that jobs and outside systems have found in one commit, with its lines as that commit numbers them.
import { listChecks } from "../forge/checks.ts";
import { gitDirectory, type Repository } from "../forge/repositories.ts";
import { lineFollower } from "../git/follow-lines.ts";
import { type Finding, listAnnotations, postedAnnotations } from "../results/annotations.ts";
import type { App } from "../store/app.ts";
import { jobById } from "./jobs.ts";
import { inputOf, runById } from "./runs.ts";

/** A job's come through its check, so those of a re-run replace them. */
export async function findingsOn(app: App, repository: Repository, sha: string): Promise<Finding[]> {
  const ofJobs = listChecks(app.db, repository.id, sha).flatMap(({ jobId, name }) => {
    const annotations = jobId === null ? [] : listAnnotations(app.db, jobId);
    const runId = jobId !== null && annotations.length > 0 ? jobById(app.db, jobId)?.runId : undefined;
    return annotations.map((annotation) => ({
      runId,
      finding: { ...annotation, context: name, side: "RIGHT" as const },
    }));
  });

  const findings = postedAnnotations(app.db, repository.id, sha);
  for (const [runId = 0, ofRun] of Map.groupBy(ofJobs, ({ runId }) => runId)) {
    const found = ofRun.map(({ finding }) => finding);
    findings.push(...(await renumber(app, repository, runId, found)));
  }
  return withoutRepeats(findings);
}

/** A pull request's run checks out a merge commit, in which the base's own changes have moved the lines. */
async function renumber(app: App, repository: Repository, runId: number, findings: Finding[]): Promise<Finding[]> {
  const run = runById(app.db, runId);
  const checkedOut = run && run.event !== "pull_request_target" ? inputOf(app.db, run).checkoutSha : undefined;
  if (!run || !checkedOut) return findings;
  const paths = findings.flatMap(({ path }) => path ?? []);
  const follow = await lineFollower(gitDirectory(app, repository), checkedOut, run.sha, paths);

  return findings.map((finding) => {
    const { path, line, end_line } = finding;
    if (!path || !line) return finding;
    const moved = follow({ path, line });
    const end = moved && end_line ? end_line + moved.line - line : undefined;
    return { ...finding, line: undefined, ...moved, end_line: end };
  });
}

/** The legs of a matrix, and the runs of a push and its pull request, tend to find the same things. */
function withoutRepeats(findings: Finding[]): Finding[] {
  const alike = Map.groupBy(findings, ({ path, side, line, column, level, title, message }) => {
    return JSON.stringify([path, side, line, column, level, title, message]);
  });
  return [...alike.values()].map((repeats) => {
    return { ...(repeats[0] as Finding), context: [...new Set(repeats.map(({ context }) => context))].join(", ") };
  });
}

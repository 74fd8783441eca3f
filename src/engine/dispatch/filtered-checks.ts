// A workflow that a path filter turns away never reports, and a pull request that requires its jobs would hang.
import { listChecks, NO_DETAILS, recordCheck } from "../../forge/checks.ts";
import type { Pull } from "../../forge/pulls/pulls.ts";
import type { App } from "../../store/app.ts";
import { turnedAway } from "../../workflow/filters.ts";
import { fullName, plainName } from "../advance/names.ts";
import { pathOf } from "../records/jobs.ts";
import { checkOrigin } from "../settle/job-checks.ts";
import type { WorkflowFile } from "./files.ts";

/**
 * Reports their jobs as skipped. `changed` is the whole pull request's, even for `push` workflows: otherwise a last
 * push that only touched the docs would pass a check that the push before it failed.
 */
export function reportFilteredChecks(
  app: App,
  pull: Pull,
  changed: string[],
  filesByEvent: Record<string, WorkflowFile[]>,
): void {
  const { repositoryId, headSha: sha } = pull;
  const reported = new Set(listChecks(app.db, repositoryId, sha).map(({ origin }) => origin));
  app.db.transaction(() => {
    for (const [event, files] of Object.entries(filesByEvent)) {
      const facts = { name: event, changed, branch: event === "push" ? pull.headBranch : pull.baseBranch };
      for (const { path, version } of files) {
        const origin = checkOrigin(path, event);
        const filters = version.definition?.on.events[event];
        const refusal = filters && !reported.has(origin) ? turnedAway(filters, facts) : undefined;
        if (refusal?.filter !== "paths") continue;

        for (const [key, job] of Object.entries(version.definition?.jobs ?? {})) {
          const name = fullName(undefined, plainName(key, job));
          const place = { repositoryId, sha, origin, slot: pathOf({ caller: "", key, leg: 0 }) };
          recordCheck(app, { ...NO_DETAILS, ...place, name, state: "skipped", description: refusal.reason });
        }
      }
    }
  });
}

import type { Db } from "../../store/database.ts";
import { inputOf, type Run } from "./runs.ts";

type Head = { repo?: { id: number } | null };

/** Whether a stranger's pull request set the run going, even if the run itself is trusted. */
export function isCausedByFork(db: Db, run: Run): boolean {
  const { pull_request, workflow_run } = inputOf(db, run).payload as {
    pull_request?: { head: Head };
    workflow_run?: { head_repository: Head["repo"] };
  };
  const head = pull_request?.head ?? (workflow_run && { repo: workflow_run.head_repository });
  return !run.isTrusted || (head !== undefined && head.repo?.id !== run.repositoryId);
}

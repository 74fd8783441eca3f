// `pull_request_target` and `workflow_run` run with the repository's secrets, so they do not take a fork's code unasked.
import type { JsonObject } from "../../src/common/json.ts";
import type { CheckoutRequest } from "./request.ts";

type Repository = { id?: unknown; full_name?: string } | null;
type Payload = {
  repository?: Repository;
  pull_request?: { head?: { repo?: Repository; sha?: string }; merge_commit_sha?: string | null };
  workflow_run?: { event?: string; head_repository?: Repository; head_commit?: { id?: string }; head_sha?: string };
};
type PullHead = { repository?: Repository; commits: unknown[] };

export function refuseForkCode(
  github: JsonObject,
  wanted: Pick<CheckoutRequest, "repository" | "ref" | "commit">,
): void {
  const payload = github.event as Payload;
  const head = pullHeadOf(String(github.event_name), payload);
  if (!head?.repository || head.repository.id === payload.repository?.id) return;

  const isForkCode =
    wanted.repository.toLowerCase() === head.repository.full_name?.toLowerCase() ||
    /^refs\/pull\/\d+\/(head|merge)$/.test(wanted.ref) ||
    (wanted.commit !== undefined && head.commits.includes(wanted.commit));
  if (!isForkCode) return;
  throw new Error(
    `This would check out a fork's code in a ${github.event_name} run, which has the repository's secrets and token. ` +
      'If no step runs that code, add "allow-unsafe-pr-checkout: true" to the step\'s inputs.',
  );
}

function pullHeadOf(event: string, { pull_request: pull, workflow_run: run }: Payload): PullHead | undefined {
  if (event === "pull_request_target") {
    return { repository: pull?.head?.repo, commits: [pull?.head?.sha, pull?.merge_commit_sha] };
  }
  if (event !== "workflow_run" || !run?.event?.startsWith("pull_request")) return undefined;
  // The `head_sha` of a pull_request_target run is the base's own commit.
  const ownHead = run.event === "pull_request_target" ? [] : [run.head_sha];
  return { repository: run.head_repository, commits: [run.head_commit?.id, ...ownHead] };
}

// Our rules for a branch, as GitHub's branch protection and as its rules.

import { encodePath } from "../common/links.ts";
import type { Protection } from "../forge/protection.ts";
import type { Repository } from "../forge/repositories.ts";
import type { BranchProtection } from "../operations/pulls/protection-queries.ts";
import { githubTeam } from "./accounts.ts";
import { githubApp } from "./apps.ts";
import { apiUrl } from "./repositories.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

type GitHubProtection = Rest<"branch-protection"> & Rest<"protected-branch">;

function needsChecks({ requiredChecks, requiresUpToDate }: Protection): boolean {
  return requiredChecks.length > 0 || requiresUpToDate;
}

function needsPullRequest({ requiredApprovals, requiresCodeOwners, usesQueue }: Protection): boolean {
  return requiredApprovals > 0 || requiresCodeOwners || usesQueue;
}

export function githubProtection(
  url: string,
  repository: Repository,
  branch: string,
  protection: Protection,
  bypass: BranchProtection["bypass"],
): GitHubProtection {
  const api = apiUrl(url, repository, `branches/${encodePath(branch)}/protection`);
  const off = { enabled: false };
  const checks: GitHubProtection["required_status_checks"] = {
    url: `${api}/required_status_checks`,
    contexts_url: `${api}/required_status_checks/contexts`,
    strict: protection.requiresUpToDate,
    contexts: protection.requiredChecks,
    checks: protection.requiredChecks.map((context) => ({ context, app_id: null })),
  };
  const reviews: GitHubProtection["required_pull_request_reviews"] = {
    url: `${api}/required_pull_request_reviews`,
    required_approving_review_count: protection.requiredApprovals,
    dismiss_stale_reviews: protection.dismissesStaleApprovals,
    require_code_owner_reviews: protection.requiresCodeOwners,
    require_last_push_approval: false,
    bypass_pull_request_allowances: bypass && {
      users: bypass.users.map((user) => githubUser(url, user)),
      teams: bypass.teams.map((team) => githubTeam(url, repository.owner, team)),
      apps: bypass.apps.map((app) => githubApp(url, app)),
    },
  };
  return {
    url: api,
    required_status_checks: needsChecks(protection) ? checks : undefined,
    required_pull_request_reviews: needsPullRequest(protection) ? reviews : undefined,
    required_conversation_resolution: { enabled: protection.requiresResolvedThreads },
    enforce_admins: { url: `${api}/enforce_admins`, enabled: true },
    required_linear_history: off,
    allow_force_pushes: off,
    allow_deletions: off,
    block_creations: off,
    lock_branch: off,
    allow_fork_syncing: off,
  };
}

/** They come from no ruleset, so they have no `ruleset_id`. */
export function githubRules(repository: Repository, protection: Protection): Rest<"repository-rule-detailed">[] {
  const rules: Rest<"repository-rule-detailed">[] = [{ type: "deletion" }, { type: "non_fast_forward" }];
  if (needsChecks(protection)) {
    const required_status_checks = protection.requiredChecks.map((context) => ({ context }));
    const parameters = { required_status_checks, strict_required_status_checks_policy: protection.requiresUpToDate };
    rules.push({ type: "required_status_checks", parameters });
  }
  if (needsPullRequest(protection) || protection.requiresResolvedThreads) {
    const parameters = {
      required_approving_review_count: protection.requiredApprovals,
      dismiss_stale_reviews_on_push: protection.dismissesStaleApprovals,
      require_code_owner_review: protection.requiresCodeOwners,
      require_last_push_approval: false,
      required_review_thread_resolution: protection.requiresResolvedThreads,
    };
    rules.push({ type: "pull_request", parameters });
  }
  if (protection.usesQueue) rules.push({ type: "merge_queue" });
  return rules.map((rule) => ({ ...rule, ruleset_source_type: "Repository", ruleset_source: repository.fullName }));
}

import type { Account } from "../accounts/accounts.ts";
import type { Environment } from "../engine/records/environments.ts";
import type { Repository } from "../forge/repositories.ts";
import type { DetailedEnvironment, PendingDeployment } from "../operations/environments/queries.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl, webUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

function addressesOf(
  url: string,
  repository: Repository,
  { id, name }: Environment,
): Rest<"pending-deployment">["environment"] {
  return {
    id,
    node_id: nodeId("Environment", repository.id, id),
    name,
    url: apiUrl(url, repository, `environments/${encodeURIComponent(name)}`),
    html_url: webUrl(url, repository, `deployments?environment=${encodeURIComponent(name)}`),
  };
}

function githubReviewers(url: string, users: Account[]): Rest<"pending-deployment">["reviewers"] {
  return users.map((user) => ({ type: "User", reviewer: githubUser(url, user) }));
}

export function githubEnvironment(
  url: string,
  repository: Repository,
  environment: DetailedEnvironment,
): Rest<"environment"> {
  const { id, waitMinutes, reviewerAccounts, branches } = environment;
  const rules = [
    waitMinutes > 0 && { type: "wait_timer", wait_timer: waitMinutes },
    reviewerAccounts.length > 0 && {
      type: "required_reviewers",
      prevent_self_review: true,
      reviewers: githubReviewers(url, reviewerAccounts),
    },
    branches.length > 0 && { type: "branch_policy" },
  ];
  return {
    ...addressesOf(url, repository, environment),
    created_at: githubTime(environment.createdAt),
    updated_at: githubTime(environment.updatedAt),
    // A rule is no record here, so its id is made from its environment's.
    protection_rules: rules.flatMap((rule, index) => {
      return rule
        ? {
            id: id * rules.length + index,
            node_id: nodeId("Environment", repository.id, `${id}/${rule.type}`),
            ...rule,
          }
        : [];
    }),
    deployment_branch_policy: branches.length > 0 ? { protected_branches: false, custom_branch_policies: true } : null,
  };
}

/** A pattern is no record either. Its id follows from its text, and so changes with it. */
export function githubBranchPolicy(
  repository: Repository,
  pattern: string,
): Required<Rest<"deployment-branch-policy">> {
  const id = Bun.hash.crc32(pattern);
  return {
    id,
    node_id: nodeId("Environment", repository.id, `policy/${id}`),
    name: pattern.replace(/^(!?)refs\/(heads|tags)\//, "$1"),
    type: /^!?refs\/tags\//.test(pattern) ? "tag" : "branch",
  };
}

export function githubPendingDeployment(
  url: string,
  repository: Repository,
  pending: PendingDeployment,
): Rest<"pending-deployment"> {
  const { environment, heldAt, reviewers, mayApprove } = pending;
  return {
    environment: addressesOf(url, repository, environment),
    wait_timer: environment.waitMinutes,
    wait_timer_started_at: environment.waitMinutes > 0 ? githubTime(heldAt) : null,
    current_user_can_approve: mayApprove,
    reviewers: githubReviewers(url, reviewers),
  };
}

// Branch protection. What our rules cannot enforce is refused, since to drop it would leave a branch less safe than asked.

import * as v from "valibot";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import { githubProtection, githubRules } from "../../../github/protection.ts";
import { objectOnly } from "../../../operations/fields.ts";
import { protectBranch, unprotectBranch } from "../../../operations/pulls/protection.ts";
import { type BranchProtection, queryProtection } from "../../../operations/pulls/protection-queries.ts";
import { type Endpoints, type GitHubContext, refusing, requiring } from "../context.ts";
import { wholeListResponse } from "../pagination.ts";

const PROTECTION = "/branches/{branch*}/protection";

const NOT_ENFORCED = {
  restrictions: [],
  required_linear_history: [false],
  required_signatures: [false],
  allow_force_pushes: [false],
  allow_deletions: [false],
  block_creations: [false],
  lock_branch: [false],
  allow_fork_syncing: [false],
};

const UNSUPPORTED = "is not supported by this server";
const Names = v.nullish(v.array(v.string()), []);
const Nobody = v.nullish(v.pipe(v.array(v.string()), v.empty(UNSUPPORTED)));

const Checks = objectOnly({
  strict: v.nullish(v.boolean(), false),
  contexts: Names,
  checks: v.nullish(v.array(v.object({ context: v.string(), app_id: v.nullish(v.literal(-1, UNSUPPORTED)) })), []),
});

const Reviews = objectOnly({
  required_approving_review_count: v.nullish(v.number(), 1),
  dismiss_stale_reviews: v.nullish(v.boolean(), false),
  require_code_owner_reviews: v.nullish(v.boolean(), false),
  require_last_push_approval: v.nullish(v.literal(false, UNSUPPORTED)),
  dismissal_restrictions: v.nullish(objectOnly({ users: Nobody, teams: Nobody, apps: Nobody })),
  bypass_pull_request_allowances: v.nullish(objectOnly({ users: Names, teams: Names, apps: Names }), {}),
});

const Wanted = v.object({
  required_status_checks: v.optional(Checks),
  required_pull_request_reviews: v.optional(Reviews),
  required_conversation_resolution: v.optional(v.boolean(), false),
  // Rules always bind administrators, which is never less than was asked for. The answer says so.
  enforce_admins: v.optional(v.boolean()),
});

export const PROTECTION_ENDPOINTS: Endpoints = {
  [`GET ${PROTECTION}`]: show,
  [`PUT ${PROTECTION}`]: refusing(
    NOT_ENFORCED,
    requiring("repository:settings", async (context) => {
      const before = await requireBranch(context);
      await context.forward(protectBranch, ruleFor(context, validate(Wanted, context.body), before));
      return show(context);
    }),
  ),
  [`DELETE ${PROTECTION}`]: async ({ forward, params }) => void (await forward(unprotectBranch, params)),

  [`GET ${PROTECTION}/enforce_admins`]: async (context) => (await show(context)).enforce_admins,
  [`GET ${PROTECTION}/required_status_checks`]: showChecks,
  [`GET ${PROTECTION}/required_status_checks/contexts`]: async (context) => (await showChecks(context)).contexts,
  [`GET ${PROTECTION}/required_pull_request_reviews`]: async (context) => {
    return (await show(context)).required_pull_request_reviews ?? refuse("not_found", "Required reviews not enabled");
  },

  "GET /rules/branches/{branch*}": async (context) => {
    const { protection } = await context.forward(queryProtection, context.params);
    return wholeListResponse(context, protection ? githubRules(context.repository, protection) : [], (rule) => rule);
  },
};

// These refusals are in GitHub's own words, which clients look for.
async function requireBranch({ forward, params }: GitHubContext): Promise<BranchProtection> {
  const found = await forward(queryProtection, params);
  return found.exists ? found : refuse("not_found", "Branch not found");
}

async function show(context: GitHubContext): Promise<ReturnType<typeof githubProtection>> {
  const { protection, bypass } = await requireBranch(context);
  if (!protection) refuse("not_found", "Branch not protected");
  return githubProtection(context.app.url, context.repository, context.params.branch ?? "", protection, bypass);
}

async function showChecks(
  context: GitHubContext,
): Promise<NonNullable<ReturnType<typeof githubProtection>["required_status_checks"]>> {
  return (await show(context)).required_status_checks ?? refuse("not_found", "Required status checks not enabled");
}

function ruleFor(
  { repository, params }: GitHubContext,
  wanted: v.InferOutput<typeof Wanted>,
  before: BranchProtection,
): object {
  const { required_status_checks: checks, required_pull_request_reviews: reviews } = wanted;
  const { own } = before;
  const required_checks = checks ? [...checks.contexts, ...checks.checks.map(({ context }) => context)] : [];
  if (reviews?.required_approving_review_count === 0 && !reviews.require_code_owner_reviews && !own?.usesQueue) {
    const reason = "a pull request is required here only by requiring approvals, code owners or a merge queue";
    refuse("invalid", `required_approving_review_count: must be at least 1, because ${reason}.`);
  }

  const { users: people = [], teams = [], apps = [] } = reviews?.bypass_pull_request_allowances ?? {};
  const users = [...people, ...apps.map((slug) => `${slug}[bot]`)];
  const isListed = (name: string, listed: { name: string }[] = []): boolean => {
    return listed.some((each) => each.name.toLowerCase() === name.toLowerCase());
  };
  const addsBypass =
    people.some((name) => !isListed(name, before.bypass?.users)) ||
    apps.some((name) => !isListed(name, before.bypass?.apps)) ||
    teams.some((name) => !isListed(name, before.bypass?.teams));
  if (
    addsBypass &&
    (required_checks.length > 0 || checks?.strict || wanted.required_conversation_resolution || own?.usesQueue)
  ) {
    const advice = "If that is meant, list them with POST /api/repos/branch-protection";
    refuse(
      "invalid",
      `bypass_pull_request_allowances: here they would bypass the whole rule, its checks too. ${advice}.`,
    );
  }
  return {
    branch: params.branch,
    required_checks,
    require_up_to_date: checks?.strict,
    required_approvals: reviews?.required_approving_review_count,
    dismiss_stale_approvals: reviews?.dismiss_stale_reviews,
    require_code_owners: reviews?.require_code_owner_reviews,
    require_resolved_threads: wanted.required_conversation_resolution,
    bypass: [...users, ...teams.map((slug) => `${repository.owner}/${slug}`)],
    // GitHub's request has no word for the queue, so it stays as it is.
    merge_queue: own?.usesQueue,
    queue_timeout_minutes: own?.queueTimeoutMinutes,
  };
}

import type { Resource } from "../resource.ts";
import { COLLABORATOR, TEAM, TEAM_ACCESS } from "./access.ts";
import { POOL, QUEUE, REGISTRATION_TOKEN } from "./fleet.ts";
import { BRANCH_RULE, DISABLED_WORKFLOW, ENVIRONMENT, REPOSITORY_RESOURCE } from "./repositories.ts";
import { SECRET, VARIABLE } from "./secrets.ts";
import { WEBHOOK } from "./webhooks.ts";

export const RESOURCES: Record<string, Resource> = {
  reviewos_repository: REPOSITORY_RESOURCE,
  reviewos_branch_rule: BRANCH_RULE,
  reviewos_environment: ENVIRONMENT,
  reviewos_disabled_workflow: DISABLED_WORKFLOW,
  reviewos_webhook: WEBHOOK,
  reviewos_secret: SECRET,
  reviewos_variable: VARIABLE,
  reviewos_team: TEAM,
  reviewos_team_access: TEAM_ACCESS,
  reviewos_collaborator: COLLABORATOR,
  reviewos_pool: POOL,
  reviewos_queue: QUEUE,
  reviewos_registration_token: REGISTRATION_TOKEN,
};

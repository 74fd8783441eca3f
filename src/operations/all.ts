import * as audit from "./delivery/audit.ts";
import * as environments from "./delivery/environments.ts";
import * as secrets from "./delivery/secrets.ts";
import * as sharedSecrets from "./delivery/shared-secrets.ts";
import * as fleet from "./fleet/all.ts";
import * as access from "./hosting/access.ts";
import * as contents from "./hosting/contents.ts";
import * as fileCommits from "./hosting/file-commits.ts";
import * as history from "./hosting/history.ts";
import * as mirrors from "./hosting/mirrors.ts";
import * as refs from "./hosting/refs.ts";
import * as repositories from "./hosting/repositories.ts";
import * as imports from "./imports/all.ts";
import * as insight from "./insight.ts";
import * as badge from "./notify/badge.ts";
import * as inbox from "./notify/inbox.ts";
import * as notificationRules from "./notify/rules.ts";
import * as webhooks from "./notify/webhooks.ts";
import type { Operation } from "./operation.ts";
import * as account from "./people/account.ts";
import * as invitations from "./people/invitations.ts";
import * as organisations from "./people/organisations.ts";
import * as security from "./people/security.ts";
import * as sshKeys from "./people/ssh-keys.ts";
import * as teams from "./people/teams.ts";
import * as users from "./people/users.ts";
import * as releaseAssets from "./releases/assets.ts";
import * as releases from "./releases/releases.ts";
import * as branches from "./reviews/branches.ts";
import * as checks from "./reviews/checks.ts";
import * as comments from "./reviews/comments.ts";
import * as issues from "./reviews/issues.ts";
import * as pulls from "./reviews/pulls.ts";
import * as reactions from "./reviews/reactions.ts";
import * as reviewing from "./reviews/reviewing.ts";
import * as artifacts from "./runs/artifacts.ts";
import * as caches from "./runs/caches.ts";
import * as runControl from "./runs/control.ts";
import * as logs from "./runs/logs.ts";
import * as runs from "./runs/runs.ts";
import * as runTrust from "./runs/trust.ts";
import * as testDecisions from "./suites/decisions.ts";
import * as testInsight from "./suites/insight.ts";
import * as testListings from "./suites/listings.ts";
import * as testReports from "./suites/reporting.ts";
import * as actionSources from "./workflows/action-sources.ts";
import * as pluginPolicy from "./workflows/plugin-policy.ts";
import * as templates from "./workflows/templates.ts";
import * as workflows from "./workflows/workflows.ts";

/** By their headings in the API's description. Each module exports operations and nothing else. */
export const OPERATIONS: Record<string, Record<string, Operation>> = {
  account: { ...account, ...security, ...sshKeys },
  "actions and plugins": { ...actionSources, ...pluginPolicy },
  "artifacts and caches": { ...artifacts, ...caches },
  "audit log": audit,
  "branch protection": branches,
  checks,
  code: { ...contents, ...fileCommits, ...history, ...refs },
  deployments: environments,
  fleet,
  imports,
  insight,
  issues: { ...issues, ...comments, ...reactions },
  notifications: { ...inbox, ...notificationRules, ...badge },
  people: { ...users, ...organisations, ...teams, ...invitations },
  "pull requests": { ...pulls, ...reviewing },
  releases: { ...releases, ...releaseAssets },
  repositories: { ...repositories, ...access, ...mirrors },
  runs: { ...runs, ...runControl, ...logs, ...runTrust },
  "secrets and variables": { ...secrets, ...sharedSecrets },
  tests: { ...testReports, ...testListings, ...testInsight, ...testDecisions },
  webhooks,
  workflows: { ...workflows, ...templates },
};

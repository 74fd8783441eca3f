import * as account from "./accounts/account.ts";
import * as audit from "./accounts/audit.ts";
import * as invitations from "./accounts/invitations.ts";
import * as organisations from "./accounts/organisations.ts";
import * as renaming from "./accounts/renaming.ts";
import * as security from "./accounts/security.ts";
import * as sshKeys from "./accounts/ssh-keys.ts";
import * as teams from "./accounts/teams.ts";
import * as users from "./accounts/users.ts";
import * as actionSources from "./actions/action-sources.ts";
import * as pluginPolicy from "./actions/plugin-policy.ts";
import * as artifacts from "./artifacts/artifacts.ts";
import * as apps from "./bots/apps.ts";
import * as asApp from "./bots/as-app.ts";
import * as deployKeys from "./bots/deploy-keys.ts";
import * as installations from "./bots/installations.ts";
import * as caches from "./caches/caches.ts";
import * as coverageHistory from "./coverage/history.ts";
import * as coverageReading from "./coverage/reading.ts";
import * as coverageReporting from "./coverage/reporting.ts";
import * as coverageSettings from "./coverage/settings.ts";
import * as deployments from "./environments/deployments.ts";
import * as environments from "./environments/environments.ts";
import * as analyses from "./findings/analyses.ts";
import * as findings from "./findings/findings.ts";
import * as pullFindings from "./findings/pulls.ts";
import * as findingReports from "./findings/reporting.ts";
import * as findingSettings from "./findings/settings.ts";
import * as fleet from "./fleet/all.ts";
import * as imports from "./imports/all.ts";
import * as insight from "./insight/insight.ts";
import * as attachments from "./issues/attachments.ts";
import * as comments from "./issues/comments.ts";
import * as issues from "./issues/issues.ts";
import * as milestones from "./issues/milestones.ts";
import * as reactions from "./issues/reactions.ts";
import * as issueSearch from "./issues/search.ts";
import * as issueTemplates from "./issues/templates.ts";
import * as attention from "./notifications/attention.ts";
import * as badge from "./notifications/badge.ts";
import * as inbox from "./notifications/inbox.ts";
import * as notificationRules from "./notifications/rules.ts";
import * as watching from "./notifications/watching.ts";
import * as webhooks from "./notifications/webhooks.ts";
import type { Operation } from "./operation.ts";
import * as autoMerge from "./pulls/auto-merge.ts";
import * as checks from "./pulls/checks.ts";
import * as pullDiff from "./pulls/diff.ts";
import * as headBranch from "./pulls/head-branch.ts";
import * as mergeSettings from "./pulls/merge-settings.ts";
import * as pullPatch from "./pulls/patch.ts";
import * as pendingComments from "./pulls/pending-comments.ts";
import * as pullProblems from "./pulls/problems.ts";
import * as branches from "./pulls/protection.ts";
import * as pulls from "./pulls/pulls.ts";
import * as reviewing from "./pulls/reviews.ts";
import * as suggestedChanges from "./pulls/suggested-changes.ts";
import * as tagRules from "./pulls/tag-protection.ts";
import * as pullVersions from "./pulls/versions.ts";
import * as releaseAssets from "./releases/assets.ts";
import * as releases from "./releases/releases.ts";
import * as access from "./repositories/access.ts";
import * as authorship from "./repositories/authorship.ts";
import * as branchChanges from "./repositories/branches.ts";
import * as codeSearch from "./repositories/code-search.ts";
import * as contents from "./repositories/contents.ts";
import * as fileCommits from "./repositories/file-commits.ts";
import * as gitObjects from "./repositories/git-objects.ts";
import * as history from "./repositories/history.ts";
import * as mirrors from "./repositories/mirrors.ts";
import * as multiFileCommits from "./repositories/multi-file-commits.ts";
import * as patches from "./repositories/patches.ts";
import * as pushMirrors from "./repositories/push-mirrors.ts";
import * as quota from "./repositories/quota.ts";
import * as refs from "./repositories/refs.ts";
import * as repositories from "./repositories/repositories.ts";
import * as transfer from "./repositories/transfer.ts";
import * as runControl from "./runs/control.ts";
import * as logs from "./runs/logs.ts";
import * as runs from "./runs/runs.ts";
import * as shells from "./runs/shells.ts";
import * as runSummary from "./runs/summary.ts";
import * as tries from "./runs/tries.ts";
import * as runTrust from "./runs/trust.ts";
import * as secrets from "./secrets/secrets.ts";
import * as sharedSecrets from "./secrets/shared-secrets.ts";
import * as testDecisions from "./test-results/decisions.ts";
import * as testInsight from "./test-results/insight.ts";
import * as testListings from "./test-results/listings.ts";
import * as testReports from "./test-results/reporting.ts";
import * as ownerRunSettings from "./workflows/owner-settings.ts";
import * as templates from "./workflows/templates.ts";
import * as workflows from "./workflows/workflows.ts";

/** By their headings in the API's description. Each module exports operations and nothing else. */
export const OPERATIONS: Record<string, Record<string, Operation>> = {
  account: { ...account, ...security, ...sshKeys },
  "actions and plugins": { ...actionSources, ...pluginPolicy },
  "artifacts and caches": { ...artifacts, ...caches },
  "audit log": audit,
  bots: { ...apps, ...installations, ...asApp, ...deployKeys },
  "branch protection": { ...branches, ...tagRules },
  checks: { ...checks, ...pullProblems },
  code: {
    ...contents,
    ...fileCommits,
    ...multiFileCommits,
    ...patches,
    ...history,
    ...refs,
    ...gitObjects,
    ...branchChanges,
    ...authorship,
    ...codeSearch,
  },
  coverage: { ...coverageReporting, ...coverageReading, ...coverageHistory, ...coverageSettings },
  deployments: { ...environments, ...deployments },
  "findings and fixes": { ...findings, ...analyses, ...findingSettings, ...findingReports, ...pullFindings },
  fleet,
  imports,
  insight,
  issues: { ...issues, ...comments, ...reactions, ...milestones, ...issueSearch, ...issueTemplates },
  merging: { ...autoMerge, ...headBranch, ...mergeSettings },
  notifications: { ...inbox, ...attention, ...watching, ...notificationRules, ...badge },
  people: { ...users, ...organisations, ...teams, ...invitations, ...renaming },
  "pull requests": { ...pulls, ...pullPatch, ...pullVersions, ...reviewing },
  reviews: { ...pullDiff, ...pendingComments, ...suggestedChanges },
  attachments,
  releases: { ...releases, ...releaseAssets },
  repositories: { ...repositories, ...access, ...mirrors, ...pushMirrors, ...transfer, ...quota },
  runs: { ...runs, ...runControl, ...logs, ...runSummary, ...runTrust },
  shells,
  "secrets and variables": { ...secrets, ...sharedSecrets },
  tests: { ...testReports, ...testListings, ...testInsight, ...testDecisions },
  webhooks,
  workflows: { ...workflows, ...ownerRunSettings, ...templates, ...tries },
};

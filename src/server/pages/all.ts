import { AUDIT_PAGES } from "./accounts/audit.tsx";
import { ORGANISATION_PAGES } from "./accounts/organisations.tsx";
import { ACCOUNT_PAGES } from "./accounts/settings.tsx";
import { SIGN_IN_PAGES } from "./accounts/sign-in.tsx";
import { SINGLE_SIGN_ON_PAGES } from "./accounts/single-sign-on.ts";
import { USER_PAGES } from "./accounts/users.tsx";
import { ACTION_SOURCE_PAGES } from "./actions.tsx";
import { API_REFERENCE_PAGE } from "./api-reference.tsx";
import { ARTIFACT_PAGES } from "./artifacts.tsx";
import { BOT_PAGES } from "./bots.tsx";
import { CACHE_PAGES } from "./caches.tsx";
import { COVERAGE_PAGES } from "./coverage.tsx";
import { ENVIRONMENT_PAGES } from "./environments.tsx";
import { FINDING_PAGES } from "./findings.tsx";
import { FLEET_PAGES } from "./fleet.tsx";
import { INSIGHT_PAGES } from "./insight.tsx";
import { ATTACHMENT_PAGES } from "./issues/attachments.tsx";
import { ISSUE_PAGES } from "./issues/issues.tsx";
import { SEARCH_PAGES } from "./issues/lists.tsx";
import { MILESTONE_PAGES } from "./issues/milestones.tsx";
import { NEW_ISSUE_PAGES } from "./issues/new-issue.tsx";
import { MANUAL_PAGES } from "./manual.tsx";
import { NOTIFICATION_PAGES } from "./notifications.tsx";
import type { Page } from "./page.ts";
import { PULL_COMMIT_PAGE } from "./pulls/files.tsx";
import { PROPOSING_PAGES } from "./pulls/proposing.tsx";
import { PULL_PAGES } from "./pulls/pull.tsx";
import { PULLS_PAGES } from "./pulls/pulls.tsx";
import { MERGE_SETTINGS_PAGES } from "./pulls/settings.tsx";
import { RELEASE_PAGES } from "./releases.tsx";
import { BROWSE_PAGES } from "./repositories/browse.tsx";
import { CODE_SEARCH_PAGES } from "./repositories/code-search.tsx";
import { DIFF_PAGES } from "./repositories/diff.ts";
import { HISTORY_PAGES } from "./repositories/history.tsx";
import { HOME_PAGES } from "./repositories/home.tsx";
import { REPOSITORY_PAGES } from "./repositories/settings.tsx";
import { LOG_PAGES } from "./runs/log.tsx";
import { RUN_PAGES } from "./runs/runs.tsx";
import { SECRET_PAGES } from "./secrets.tsx";
import { SUGGESTION_PAGES } from "./suggestions.ts";
import { TEST_PAGES } from "./test-results.tsx";
import { TEMPLATE_PAGES } from "./workflows/templates.tsx";
import { WORKFLOW_PAGES } from "./workflows/workflows.tsx";

export const PAGES: Page[] = [
  API_REFERENCE_PAGE,
  PULL_COMMIT_PAGE,
  ...ACCOUNT_PAGES,
  ...ACTION_SOURCE_PAGES,
  ...ARTIFACT_PAGES,
  ...ATTACHMENT_PAGES,
  ...AUDIT_PAGES,
  ...BOT_PAGES,
  ...BROWSE_PAGES,
  ...CACHE_PAGES,
  ...COVERAGE_PAGES,
  ...DIFF_PAGES,
  ...ENVIRONMENT_PAGES,
  ...CODE_SEARCH_PAGES,
  ...FLEET_PAGES,
  ...HISTORY_PAGES,
  ...HOME_PAGES,
  ...INSIGHT_PAGES,
  ...ISSUE_PAGES,
  ...MANUAL_PAGES,
  ...MERGE_SETTINGS_PAGES,
  ...MILESTONE_PAGES,
  ...NEW_ISSUE_PAGES,
  ...NOTIFICATION_PAGES,
  ...ORGANISATION_PAGES,
  ...PROPOSING_PAGES,
  ...PULLS_PAGES,
  ...PULL_PAGES,
  ...RELEASE_PAGES,
  ...REPOSITORY_PAGES,
  ...RUN_PAGES,
  ...LOG_PAGES,
  ...SEARCH_PAGES,
  ...SECRET_PAGES,
  ...SIGN_IN_PAGES,
  ...SINGLE_SIGN_ON_PAGES,
  ...SUGGESTION_PAGES,
  ...TEMPLATE_PAGES,
  ...TEST_PAGES,
  ...FINDING_PAGES,
  ...USER_PAGES,
  ...WORKFLOW_PAGES,
];

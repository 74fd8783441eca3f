// Every endpoint of /api/v3.

import type { Catalogue } from "../../github/meta.ts";
import { ORGANISATION_ENDPOINTS } from "./accounts/organisations.ts";
import { TEAM_ENDPOINTS } from "./accounts/teams.ts";
import { USER_ENDPOINTS } from "./accounts/users.ts";
import { ARTIFACT_ENDPOINTS } from "./artifacts.ts";
import { APP_ENDPOINTS } from "./bots/apps.ts";
import { DEFAULT_TOKEN_ENDPOINTS, OWNER_DEFAULT_TOKEN_ENDPOINTS } from "./bots/default-token.ts";
import { DEPLOY_KEY_ENDPOINTS } from "./bots/deploy-keys.ts";
import { CODE_SCANNING_ENDPOINTS } from "./code-scanning.ts";
import type { Endpoint, Endpoints, TopLevelContext, TopLevelEndpoints } from "./context.ts";
import { DEPLOYMENT_ENDPOINTS } from "./environments/deployments.ts";
import { ENVIRONMENT_ENDPOINTS } from "./environments/environments.ts";
import { COMMENT_ENDPOINTS } from "./issues/comments.ts";
import { ISSUE_ENDPOINTS } from "./issues/issues.ts";
import { LABEL_ENDPOINTS } from "./issues/labels.ts";
import { MILESTONE_ENDPOINTS } from "./issues/milestones.ts";
import { OWN_ISSUE_ENDPOINTS } from "./issues/own-issues.ts";
import { SEARCH_ENDPOINTS } from "./issues/search.ts";
import { TIMELINE_ENDPOINTS } from "./issues/timelines.ts";
import { META_ENDPOINTS } from "./meta.ts";
import { CHECK_ENDPOINTS } from "./pulls/checks.ts";
import { PROTECTION_ENDPOINTS } from "./pulls/protection.ts";
import { PULL_ENDPOINTS } from "./pulls/pulls.ts";
import { REVIEW_ENDPOINTS } from "./pulls/reviews.ts";
import { STATUS_ENDPOINTS } from "./pulls/statuses.ts";
import { RELEASE_ENDPOINTS } from "./releases.ts";
import { COLLABORATOR_ENDPOINTS } from "./repositories/collaborators.ts";
import { COMMIT_ENDPOINTS } from "./repositories/commits.ts";
import { CONTENT_ENDPOINTS } from "./repositories/contents.ts";
import { GIT_OBJECT_ENDPOINTS } from "./repositories/git-objects.ts";
import { HOOK_ENDPOINTS } from "./repositories/hooks.ts";
import { REPOSITORY_LIST_ENDPOINTS } from "./repositories/lists.ts";
import { CREATION_ENDPOINTS, MANAGING_ENDPOINTS } from "./repositories/managing.ts";
import { REF_ENDPOINTS } from "./repositories/refs.ts";
import { TRANSFER_ENDPOINTS } from "./repositories/transfer.ts";
import { RUN_ENDPOINTS } from "./runs.ts";
import { GIT_SEARCH_ENDPOINTS } from "./search/in-git.ts";
import { NAME_SEARCH_ENDPOINTS } from "./search/names.ts";
import { ORGANISATION_SECRET_ENDPOINTS, SECRET_ENDPOINTS } from "./secrets.ts";
import { TURNED_OFF_ENDPOINTS, UNUSED_ACCOUNT_ENDPOINTS } from "./turned-off.ts";

const UNDER_A_REPOSITORY: Endpoints = {
  ...TURNED_OFF_ENDPOINTS,
  ...TIMELINE_ENDPOINTS,
  ...PROTECTION_ENDPOINTS,
  ...HOOK_ENDPOINTS,
  ...GIT_OBJECT_ENDPOINTS,
  ...DEPLOYMENT_ENDPOINTS,
  ...ENVIRONMENT_ENDPOINTS,
  ...SECRET_ENDPOINTS,
  ...COLLABORATOR_ENDPOINTS,
  ...MANAGING_ENDPOINTS,
  ...CONTENT_ENDPOINTS,
  ...REF_ENDPOINTS,
  ...TRANSFER_ENDPOINTS,
  ...STATUS_ENDPOINTS,
  ...CHECK_ENDPOINTS,
  ...COMMENT_ENDPOINTS,
  ...ISSUE_ENDPOINTS,
  ...LABEL_ENDPOINTS,
  ...MILESTONE_ENDPOINTS,
  ...REVIEW_ENDPOINTS,
  ...PULL_ENDPOINTS,
  ...COMMIT_ENDPOINTS,
  ...RELEASE_ENDPOINTS,
  ...RUN_ENDPOINTS,
  ...ARTIFACT_ENDPOINTS,
  ...CODE_SCANNING_ENDPOINTS,
  ...DEPLOY_KEY_ENDPOINTS,
  ...DEFAULT_TOKEN_ENDPOINTS,
};

const TOP_LEVEL: TopLevelEndpoints = {
  ...UNUSED_ACCOUNT_ENDPOINTS,
  ...GIT_SEARCH_ENDPOINTS,
  ...NAME_SEARCH_ENDPOINTS,
  ...OWN_ISSUE_ENDPOINTS,
  ...ORGANISATION_SECRET_ENDPOINTS,
  ...CREATION_ENDPOINTS,
  ...REPOSITORY_LIST_ENDPOINTS,
  ...TEAM_ENDPOINTS,
  ...ORGANISATION_ENDPOINTS,
  ...USER_ENDPOINTS,
  ...META_ENDPOINTS,
  ...SEARCH_ENDPOINTS,
  ...APP_ENDPOINTS,
  ...OWNER_DEFAULT_TOKEN_ENDPOINTS,
};

/** `template` is the whole path under /api/v3, and `name` the method and that, as GitHub's description writes them. */
export type EndpointRow = { key: string; method: string; template: string; name: string } & (
  | { isTopLevel: true; answer: Endpoint<TopLevelContext> }
  | { isTopLevel: false; answer: Endpoint }
);

function addressOf(key: string, under = ""): Pick<EndpointRow, "key" | "method" | "template" | "name"> {
  const [method = "", tail = ""] = key.split(" ");
  const template = under + tail.replace(/\/$/, "");
  return { key, method, template, name: `${method} ${template.replace("*", "")}` };
}

export const ENDPOINTS: EndpointRow[] = [
  ...Object.entries(UNDER_A_REPOSITORY).map(([key, answer]): EndpointRow => {
    return { ...addressOf(key, "/repos/{owner}/{repo}"), isTopLevel: false, answer };
  }),
  ...Object.entries(TOP_LEVEL).map(([key, answer]): EndpointRow => ({ ...addressOf(key), isTopLevel: true, answer })),
];

/** What `GET /api/v3` adds to GitHub's answer. The importer's report judges workflows by it. */
export const CATALOGUE: Catalogue = {
  endpoints: ENDPOINTS.map(({ name }) => name),
  turned_off: ENDPOINTS.filter(({ answer }) => answer.isTurnedOff).map(({ name }) => name),
  refused_parameters: Object.fromEntries(
    ENDPOINTS.flatMap(({ name, answer }) => (answer.unsupported ? [[name, answer.unsupported]] : [])),
  ),
};

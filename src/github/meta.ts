// What GitHub Enterprise Server says about itself.
import type { Scopes } from "../accounts/scopes.ts";
import type { Rest } from "./types.ts";

/**
 * Clients choose their requests by it. From 3.12 Renovate knows of merge queues, and from 3.17 `gh` no longer asks for
 * classic projects. From 3.18 `gh` would write searches in a grammar that ours is not.
 */
export const ENTERPRISE_VERSION = "3.17.0";

/** GitHub requires every name. Those of what we lack, such as gists, lead to a 404 that says so. */
export function githubRoot(url: string): Rest<"root"> {
  const api = `${url}/api/v3`;
  const search = (kind: string): string => `${api}/search/${kind}?q={query}{&page,per_page,sort,order}`;
  return {
    current_user_url: `${api}/user`,
    current_user_authorizations_html_url: `${url}/settings/tokens`,
    current_user_repositories_url: `${api}/user/repos{?type,page,per_page,sort}`,
    authorizations_url: `${api}/authorizations`,
    code_search_url: search("code"),
    commit_search_url: search("commits"),
    issue_search_url: search("issues"),
    label_search_url: `${api}/search/labels?q={query}&repository_id={repository_id}{&page,per_page}`,
    repository_search_url: search("repositories"),
    user_search_url: search("users"),
    emails_url: `${api}/user/emails`,
    emojis_url: `${api}/emojis`,
    events_url: `${api}/events`,
    feeds_url: `${api}/feeds`,
    followers_url: `${api}/user/followers`,
    following_url: `${api}/user/following{/target}`,
    gists_url: `${api}/gists{/gist_id}`,
    public_gists_url: `${api}/gists/public`,
    starred_gists_url: `${api}/gists/starred`,
    starred_url: `${api}/user/starred{/owner}{/repo}`,
    issues_url: `${api}/issues`,
    keys_url: `${api}/user/keys`,
    notifications_url: `${api}/notifications`,
    organization_url: `${api}/orgs/{org}`,
    organization_repositories_url: `${api}/orgs/{org}/repos{?type,page,per_page,sort}`,
    organization_teams_url: `${api}/orgs/{org}/teams`,
    rate_limit_url: `${api}/rate_limit`,
    repository_url: `${api}/repos/{owner}/{repo}`,
    user_url: `${api}/users/{user}`,
    user_organizations_url: `${api}/user/orgs`,
    user_repositories_url: `${api}/users/{user}/repos{?type,page,per_page,sort}`,
  };
}

/** What a token needs for each of GitHub's classic scopes to be true of it. */
export const CLASSIC_SCOPES: Record<string, Scopes> = {
  repo: { contents: "write", issues: "write", pull_requests: "write", checks: "write", actions: "write" },
  workflow: { contents: "write" },
  "read:org": { administration: "read" },
  "admin:org": { administration: "write" },
  "admin:repo_hook": { administration: "write" },
  delete_repo: { administration: "admin" },
  "user:email": { account: "read" },
  "admin:public_key": { account: "admin" },
};

/** Ours, beside GitHub's links. Each refused parameter has the values that are accepted all the same. */
export type Catalogue = {
  endpoints: string[];
  turned_off?: string[];
  refused_parameters?: Record<string, Record<string, unknown[]>>;
};

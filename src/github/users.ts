import { avatarPath } from "../common/links.ts";
import { type NodeType, nodeId } from "./node-ids.ts";
import type { Rest } from "./types.ts";

type Named = { id: number; name: string };

/** Here and in this folder's other functions, `url` is the server's origin. */
export function githubUser(
  url: string,
  { id, name, isAdmin }: Named & { isAdmin?: number | boolean },
  type = "User",
): Rest<"simple-user"> {
  const api = `${url}/api/v3/users/${encodeURIComponent(name)}`;
  const kind = name.endsWith("[bot]") ? "Bot" : type;
  return {
    login: name,
    id,
    node_id: nodeId(kind as NodeType, id),
    type: kind,
    site_admin: Boolean(isAdmin),
    avatar_url: url + avatarPath(name),
    gravatar_id: "",
    url: api,
    html_url: `${url}/${encodeURIComponent(name)}`,
    followers_url: `${api}/followers`,
    following_url: `${api}/following{/other_user}`,
    gists_url: `${api}/gists{/gist_id}`,
    starred_url: `${api}/starred{/owner}{/repo}`,
    subscriptions_url: `${api}/subscriptions`,
    organizations_url: `${api}/orgs`,
    repos_url: `${api}/repos`,
    events_url: `${api}/events{/privacy}`,
    received_events_url: `${api}/received_events`,
  };
}

export function githubSimpleOrganisation(url: string, { id, name }: Named): Rest<"organization-simple"> {
  const api = `${url}/api/v3/orgs/${name}`;
  return {
    login: name,
    id,
    node_id: nodeId("Organization", id),
    description: null,
    avatar_url: url + avatarPath(name),
    url: api,
    repos_url: `${api}/repos`,
    events_url: `${api}/events`,
    hooks_url: `${api}/hooks`,
    issues_url: `${api}/issues`,
    members_url: `${api}/members{/member}`,
    public_members_url: `${api}/public_members{/member}`,
  };
}

// On GitHub every check run is some app's. Here a person can report one too, and then stands as its app.
import type { Reported } from "../forge/checks.ts";
import type { Repository } from "../forge/repositories.ts";
import { nodeId } from "./node-ids.ts";
import { githubRepository } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";

/** Clients tell a workflow's checks from others by this slug or this id. */
const ACTIONS = { id: 15368, slug: "github-actions", name: "GitHub Actions" };

/** Keeps a person's id clear of every real app's. */
const PEOPLE_FROM = 1_000_000_000;

function appOf(by: Reported["by"]): typeof ACTIONS {
  // A job's token has no account, and so no id.
  if (!by?.id) return ACTIONS;
  const slug = by.name.replace("[bot]", "");
  return { id: by.appId ?? PEOPLE_FROM + by.id, slug, name: slug };
}

export function appIdOf(by: Reported["by"]): number {
  return appOf(by).id;
}

export function githubCheckApp(url: string, repository: Repository, by: Reported["by"]): Rest<"integration"> {
  const app = appOf(by);
  const time = githubTime(repository.createdAt);
  return {
    ...app,
    node_id: nodeId("App", app.id),
    description: null,
    owner: githubRepository(url, repository).owner,
    external_url: url,
    html_url: url,
    permissions: { checks: "write" },
    events: [],
    created_at: time,
    updated_at: time,
  };
}

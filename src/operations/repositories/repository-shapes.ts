import * as v from "valibot";
import type { Actor } from "../../accounts/actor.ts";
import { YesOrNo } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import { readableRepositories } from "../../forge/readable.ts";
import { type Repository, requireRepository } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import { omittable, Time } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";

export const RepositoryName = v.pipe(v.string(), v.trim());
export const Description = v.pipe(v.string(), v.trim(), v.maxLength(350));

export const NEW_REPOSITORY_FIELDS = {
  owner: omittable(v.string()),
  repo: RepositoryName,
  private: v.optional(YesOrNo, true),
  description: v.optional(Description),
};

export const RepositorySummary = v.object({
  id: v.pipe(v.number(), v.description("It stays the same through a renaming or a transfer.")),
  owner: v.string(),
  name: v.string(),
  description: v.string(),
  private: v.boolean(),
  archived: v.boolean(),
  mirror: v.boolean(),
  fork_of: v.nullable(v.string()),
  default_branch: v.string(),
  url: v.string(),
  ssh_url: v.nullable(v.string()),
  pushed_at: v.nullable(Time),
});
export type RepositorySummary = v.InferOutput<typeof RepositorySummary>;

export const OneRepository = v.object({ repository: RepositorySummary });

export function summariseRepositories(app: App, actor: Actor, repositories: Repository[]): RepositorySummary[] {
  const parentIds = repositories.flatMap(({ forkOfId }) => forkOfId ?? []);
  const parents = readableRepositories(app.db, actor, "repository:see", parentIds);
  return repositories.map((repository) => describe(app, repository, parents.get(repository.forkOfId ?? 0)));
}

export function summarise(app: App, actor: Actor, repository: Repository): RepositorySummary {
  return summariseRepositories(app, actor, [repository])[0] as RepositorySummary;
}

function describe(app: App, repository: Repository, parent?: Repository): RepositorySummary {
  const sshOrigin = sshOriginOf(app);
  return {
    id: repository.id,
    owner: repository.owner,
    name: repository.name,
    description: repository.description,
    private: repository.isPrivate === 1,
    archived: repository.isArchived === 1,
    mirror: repository.isMirror === 1,
    fork_of: parent?.fullName ?? null,
    default_branch: repository.defaultBranch,
    url: `${app.url}/${repository.fullName}`,
    ssh_url: sshOrigin ? `${sshOrigin}/${repository.fullName}.git` : null,
    pushed_at: isoTime(repository.pushedAt),
  };
}

/** The repository as an operation has left it. */
export function currently({ app, actor, repository }: Omit<RepositoryContext, "sender">): {
  repository: RepositorySummary;
} {
  return { repository: summarise(app, actor, requireRepository(app.db, repository.id)) };
}

export function sshOriginOf({ url, settings: { ssh_listen, ssh_url } }: App): string | undefined {
  return ssh_listen && (ssh_url ?? `ssh://git@${new URL(url).hostname}:${ssh_listen.split(":").at(-1)}`);
}

// What every payload has, whether it goes to a workflow or to a webhook.
import type { JsonObject } from "../common/json.ts";
import { SECOND } from "../common/time.ts";
import type { Repository } from "../forge/repositories.ts";
import { githubRepository } from "./repositories.ts";
import { githubSimpleOrganisation } from "./users.ts";

export function githubEnvelope(url: string, repository: Repository, event: string): JsonObject {
  const { ownerId: id, owner: name, ownerKind, createdAt, pushedAt } = repository;
  const described = githubRepository(url, repository);
  // Only a push has these as numbers, and receivers that parse into typed records insist on it.
  const inSeconds = {
    created_at: Math.floor(createdAt / SECOND),
    pushed_at: Math.floor((pushedAt ?? createdAt) / SECOND),
  };
  return {
    repository: event === "push" ? { ...described, ...inSeconds } : described,
    organization: ownerKind === "organisation" ? githubSimpleOrganisation(url, { id, name }) : undefined,
  };
}

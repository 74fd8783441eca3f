// The repositories that a run's workflow files came from, which may have moved since it began.
import { sharesOwner } from "../../forge/access.ts";
import { findRepository, type Repository, repositoryById } from "../../forge/repositories.ts";
import type { Db } from "../../store/database.ts";
import type { Source } from "./runs.ts";

export function repositoryOfSource(db: Db, { repository, repositoryId }: Source): Repository | undefined {
  if (repositoryId !== undefined) return repositoryById(db, repositoryId);
  const [owner = "", name = ""] = repository.split("/");
  return findRepository(db, owner, name);
}

/** It can be so once either repository has been transferred, or the called one made private. */
export function whySourceIsClosed(db: Db, running: Repository, source: Source): string | undefined {
  const holder = repositoryOfSource(db, source);
  if (!holder?.isPrivate || sharesOwner(db, running, holder)) return undefined;
  return `This run calls a workflow of ${source.repository}, which ${running.fullName} may no longer use. Start a new run.`;
}

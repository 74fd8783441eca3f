// What the operations of a repository's import share.

import type { RepositoryAbility } from "../../accounts/abilities.ts";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { authorise } from "../../forge/access.ts";
import { ImportContext } from "../../imports/github/store/import-context.ts";
import type { RepositoryContext } from "../operation.ts";

// A page of a hundred, each as long as GitHub allows.
export const LARGEST_BATCH_BYTES = 32 * MIB;
const ALSO_NEEDED: RepositoryAbility[] = ["repository:push", "issue:manage", "pull:manage", "secret:write"];

export function importContextOf(
  { app, actor, repository }: RepositoryContext,
  authors?: Record<string, string>,
): ImportContext {
  if (actor.kind !== "user") refuse("forbidden", "Only a user can import.");
  for (const ability of ALSO_NEEDED) authorise(app.db, actor, repository, ability);
  return new ImportContext(app, repository, actor.user, authors);
}

import { gitDirectory } from "../../forge/repositories.ts";
import type { GitReader } from "../../git/heavy-reads.ts";
import type { RepositoryContext } from "../operation.ts";

/** A person's tokens share their turn, and all who are not signed in share one. */
export function gitReaderOf({ app, actor, sender, repository }: RepositoryContext): GitReader {
  const caller = sender.id ? `account ${sender.id}` : actor.kind;
  return { directory: gitDirectory(app, repository), caller };
}

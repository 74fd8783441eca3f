import { findAccount } from "../../accounts/accounts.ts";
import { isFormerAddress, movedHeaders, withNames } from "../http/moved.ts";
import type { PageContext, RepositoryPageContext } from "./context.ts";

/** For a page that the visitor may see, if its address has a name that is no longer the present one. */
export function redirectIfMoved(context: PageContext): Response | undefined {
  const location = presentAddress(context);
  return location ? new Response(null, { status: 301, headers: movedHeaders(location) }) : undefined;
}

function presentAddress({
  app,
  url,
  params,
  repository,
}: PageContext & Partial<RepositoryPageContext>): string | false {
  const { owner, repo, organisation } = params;
  if (repository) {
    return isFormerAddress(repository, owner, repo) && withNames(url, "", [repository.owner, repository.name]);
  }
  const written = organisation ?? owner;
  const name = written && findAccount(app.db, written)?.name;
  if (!name || name.toLowerCase() === written.toLowerCase()) return false;
  return withNames(url, organisation ? "/organisations" : "", [name]);
}

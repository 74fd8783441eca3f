// Whose code a repository's runs may use: the rule that called workflows and this instance's actions share.
import type { App } from "../store/app.ts";
import { sharesOwner } from "./access.ts";
import { findRepository, type Repository } from "./repositories.ts";

/** The repository whose workflows or actions `running` asks for, or the reason that it may not have them. */
export function callableRepository(app: App, running: Repository, owner: string, name: string): Repository | string {
  const repository = findRepository(app.db, owner, name);
  if (repository && sharesOwner(app.db, running, repository)) return repository;
  // Another owner's private repository is answered for as if it did not exist.
  if (!repository || repository.isPrivate) {
    return `There is no repository ${owner}/${name} here that ${running.fullName} may use. Push or mirror it here.`;
  }
  if (app.settings.workflow_call_scope === "instance") return repository;
  return `${repository.fullName} has another owner. An operator can allow that with workflow_call_scope = "instance".`;
}

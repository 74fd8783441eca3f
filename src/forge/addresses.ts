// Moving a repository to another `owner/name`, and who may take the one that it leaves.
import type { Account } from "../accounts/accounts.ts";
import type { Actor, Sender } from "../accounts/actor.ts";
import { refuse } from "../common/refusal.ts";
import { announce } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { authorise, roleOf } from "./access.ts";
import type { ChangeContext } from "./change-context.ts";
import { findRepository, forgetFormerName, type Repository, requireFreeName } from "./repositories.ts";

export type RepositoryMove = {
  action: "renamed" | "transferred";
  from: Pick<Repository, "ownerId" | "owner" | "ownerKind" | "name">;
  sender: Sender;
};

declare module "../store/outbox.ts" {
  interface Events {
    "repository.moved": RepositoryMove;
  }
}

type Owner = Pick<Account, "id" | "name">;

/** For whatever puts a repository under an owner: creating, forking, mirroring and transferring. */
export function authoriseAddress(db: Db, actor: Actor, owner: Account, name: string): void {
  authorise(db, actor, owner, "owner:create-repository");
  requireNotReserved(db, actor, owner, name);
}

/** Clones, `uses:` and clouds go on trusting a transferred repository's old address, so giving it up is its own choice. */
export function requireNotReserved(db: Db, actor: Actor, owner: Owner, name: string): void {
  const moved = findRepository(db, owner.name, name);
  if (!moved || moved.ownerId === owner.id || roleOf(db, actor, moved) === "admin") return;
  const reason = "because a repository was transferred from there";
  refuse("conflict", `${owner.name}/${name} is reserved, ${reason}. Choose another name, or ask an administrator.`);
}

/** The address that it leaves leads to it from now on. Call it in a transaction. */
export function moveRepository({ app, repository, sender }: ChangeContext, to: Owner, newName: string): void {
  const { db } = app;
  const { id, ownerId, owner, ownerKind, name } = repository;
  if (to.id === ownerId && newName === name) return;
  requireFreeName(db, to.name, newName, repository);
  db.run("REPLACE INTO former_names (ownerId, name, repositoryId) VALUES ($ownerId, $name, $id)", {
    id,
    ownerId,
    name,
  });
  forgetFormerName(db, to.id, newName);
  db.update("repositories", { id }, { ownerId: to.id, name: newName });
  const action = to.id === ownerId ? "renamed" : "transferred";
  app.outbox.emit(id, "repository.moved", { action, from: { ownerId, owner, ownerKind, name }, sender });
  announce(app, `repository:${id}`);
}

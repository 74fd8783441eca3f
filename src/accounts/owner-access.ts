// Who may do what to a user's or an organisation's belongings, and to the instance.
import { Refusal } from "../common/refusal.ts";
import type { Db } from "../store/database.ts";
import { INSTANCE_ABILITIES, type InstanceAbility, OWNER_ABILITIES, type OwnerAbility } from "./abilities.ts";
import type { Account } from "./accounts.ts";
import type { Actor } from "./actor.ts";
import { actsFor, memberRole } from "./organisations.ts";
import { type Level, reaches, type Scope } from "./scopes.ts";

/** What holds for anything that is not one repository: it takes a person, and a token that is not tied to one. */
export function whyNotAsUser(actor: Actor, needed?: { scope: Scope; level: Level }): Refusal | undefined {
  if (actor.kind === "anonymous") return new Refusal("unauthenticated", "Sign in, or send a token.");
  if (actor.kind === "job") return new Refusal("forbidden", "A job's token works only on the job's own repository.");
  if (actor.kind === "bot") return new Refusal("forbidden", "This takes a user. A bot works only on repositories.");
  if (!needed || !actor.token) return undefined;
  if (actor.token.repositoryId !== null) return new Refusal("forbidden", "This token is limited to one repository.");
  if (reaches(actor.token.scopes[needed.scope], needed.level)) return undefined;
  return new Refusal("forbidden", `The token lacks the scope ${needed.scope}:${needed.level}.`);
}

export function whyNotOnInstance(actor: Actor, ability: InstanceAbility): Refusal | undefined {
  if (actor.kind === "user" && !actor.user.isAdmin)
    return new Refusal("forbidden", "Only an administrator can do this.");
  return whyNotAsUser(actor, INSTANCE_ABILITIES[ability]);
}

export function whyNotOnOwner(db: Db, actor: Actor, owner: Account, ability: OwnerAbility): Refusal | undefined {
  const refusal = whyNotAsUser(actor, OWNER_ABILITIES[ability]);
  if (refusal || actor.kind !== "user") return refusal;
  if (actsFor(db, actor.user, owner.id)) return undefined;

  if (ability === "owner:create-repository") {
    return new Refusal("forbidden", `You cannot create repositories under ${owner.name}. Use ${actor.user.name}.`);
  }
  if (ability.startsWith("organisation:") && !memberRole(db, owner.id, actor.user)) {
    return new Refusal("not_found", `You are not a member of ${owner.name}.`);
  }
  if (OWNER_ABILITIES[ability].standing === "member") return undefined;
  return new Refusal("forbidden", `Only an owner of ${owner.name} can do this.`);
}

import { accountById } from "../../accounts/accounts.ts";
import { type Actor, senderOf, tokenOf } from "../../accounts/actor.ts";
import { type BotApp, findApp } from "../../accounts/apps/apps.ts";
import { type AppPermissions, scopesOfPermissions } from "../../accounts/apps/permissions.ts";
import { type Level, reaches, type Scope } from "../../accounts/scopes.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { can } from "../../forge/access.ts";
import type { Db } from "../../store/database.ts";

/** A private app is seen only by itself, and by those who act for its owner. */
export function visibleApp(db: Db, actor: Actor, name: string): BotApp | undefined {
  const found = findApp(db, name);
  if (!found || found.isPublic || found.botId === senderOf(actor).id) return found;
  const owner = accountById(db, found.ownerId);
  return owner && can(db, actor, owner, "owner:read") ? found : undefined;
}

export function refuseUnseenApp(name: string): never {
  return refuse("not_found", `There is no app named ${quote(name)}, or it is private to another owner.`);
}

/** Or a token could get more than its own scopes by way of an app. */
export function requireMayGrant(actor: Actor, permissions: AppPermissions): void {
  const held = tokenOf(actor)?.scopes;
  for (const [scope, level] of Object.entries(scopesOfPermissions(permissions)) as [Scope, Level][]) {
    if (!held || reaches(held[scope], level)) continue;
    refuse("forbidden", `The token lacks the scope ${scope}:${level}, so it cannot give that to an app.`);
  }
}

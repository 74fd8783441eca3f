// A token has what it was made with or what its installation has now, whichever is less.
import { refuse } from "../../common/refusal.ts";
import { HOUR } from "../../common/time.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { newCredential } from "../../store/key.ts";
import type { BotActor } from "../actor.ts";
import { botName } from "../bots.ts";
import { findInstallation, type Installation, whyInactive } from "./installations.ts";
import { type AppPermissions, commonPermissions, scopesOfPermissions } from "./permissions.ts";

export type Ceiling = Pick<Installation, "permissions" | "repositoryIds">;
export type InstallationToken = Ceiling & { token: string; expiresAt: number };

const LIFETIME = HOUR;

export function createInstallationToken(
  app: App,
  { id, owner, app: { botId } }: Installation,
  keyId: number,
  ceiling: Ceiling,
): InstallationToken {
  // Clients such as Renovate tell an app's token from a user's by GitHub's prefix.
  const token = `ghs_${newCredential("rvb")}`;
  const now = app.now();
  const expiresAt = now + LIFETIME;
  app.db.run("DELETE FROM tokens WHERE installationId = $id AND expiresAt <= $now", { id, now });
  app.db.insert("tokens", {
    digest: app.key.digest("token", token),
    name: `installation on ${owner}`,
    userId: botId,
    installationId: id,
    appKeyId: keyId,
    scopes: "{}",
    ceiling: JSON.stringify(ceiling),
    createdAt: now,
    expiresAt,
  });
  app.db.update("app_keys", { id: keyId }, { usedAt: now });
  return { ...ceiling, token, expiresAt };
}

export function installationActor(db: Db, tokenId: number, installationId: number, ceiling: Ceiling): BotActor {
  const installation = findInstallation(db, { id: installationId }) as Installation;
  const reason = whyInactive(installation);
  if (reason) refuse("unauthenticated", reason);
  const { app, ownerId } = installation;
  const permissions: AppPermissions = commonPermissions(ceiling.permissions, installation.permissions);
  return {
    kind: "bot",
    bot: { id: app.botId, name: botName(app.name) },
    credential: { kind: "installation", installationId },
    reach: { ownerId, repositoryIds: commonIds(ceiling.repositoryIds, installation.repositoryIds) },
    token: { id: tokenId, scopes: scopesOfPermissions(permissions), repositoryId: null },
    lacksWorkflows: !permissions.workflows,
  };
}

function commonIds(some: number[] | null, others: number[] | null): number[] | null {
  return some && others ? [...new Set(some).intersection(new Set(others))] : (some ?? others);
}

export function revokeInstallationTokens(db: Db, installationId: number, id?: number): void {
  db.run("DELETE FROM tokens WHERE installationId = $installationId AND id = coalesce($id, id)", {
    installationId,
    id,
  });
}

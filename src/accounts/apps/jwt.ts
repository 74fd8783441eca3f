// An app proves who it is with a short-lived JWT. That opens no repository: it is for asking for a token.
import { verify } from "node:crypto";
import { isObject, type JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { MINUTE, SECOND } from "../../common/time.ts";
import type { App } from "../../store/app.ts";
import type { BotActor } from "../actor.ts";
import { botName } from "../bots.ts";
import { appByClientId, appById } from "./apps.ts";
import { listAppKeys } from "./keys.ts";

const LONGEST_LIFE = 10 * MINUTE;
const CLOCK_DRIFT = MINUTE;

export function isJwt(credential: string): boolean {
  return /^[\w-]+\.[\w-]+\.[\w-]*$/.test(credential);
}

/** Callers are found without waiting, and jose verifies only asynchronously. */
export function authenticateApp(app: App, jwt: string): BotActor {
  const [header = "", payload = "", signature = ""] = jwt.split(".");
  if (decode(header).alg !== "RS256") refuse("unauthenticated", "The token is not valid. An app signs with RS256.");
  const claims = decode(payload);
  const issuer = typeof claims.iss === "object" ? "" : String(claims.iss);
  const botApp = /^\d{1,15}$/.test(issuer) ? appById(app.db, Number(issuer)) : appByClientId(app.db, issuer);
  const key = (botApp ? listAppKeys(app.db, botApp) : []).find(({ publicKey }) => {
    return verify("sha256", Buffer.from(`${header}.${payload}`), publicKey, Buffer.from(signature, "base64url"));
  });
  if (!botApp || !key) {
    const advice = `Its "iss" has to be an app's id or client id, and one of that app's keys has to sign it.`;
    refuse("unauthenticated", `A JSON web token could not be decoded. ${advice}`);
  }
  requireCurrent(claims, app.now());
  if (botApp.isOwnerDisabled) refuse("unauthenticated", "The app's owner has been disabled.");
  return {
    kind: "bot",
    bot: { id: botApp.botId, name: botName(botApp.name) },
    credential: { kind: "jwt", appId: botApp.id, keyId: key.id },
    reach: { ownerId: botApp.ownerId, repositoryIds: [] },
    token: { id: 0, scopes: {}, repositoryId: null },
    lacksWorkflows: true,
  };
}

function decode(part: string): JsonObject {
  try {
    const value = JSON.parse(Buffer.from(part, "base64url").toString());
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

/** The words are GitHub's. Octokit knows them, and tries again by the server's clock. */
function requireCurrent({ iat, exp }: JsonObject, now: number): void {
  if (!Number.isInteger(iat) || Number(iat) * SECOND > now + CLOCK_DRIFT) {
    const rule = "must be an Integer representing the time that the assertion was issued";
    refuse("unauthenticated", `'Issued at' claim ('iat') ${rule}`);
  }
  if (typeof exp !== "number" || exp * SECOND <= now) {
    const rule = "must be a numeric value representing the future time at which the assertion expires";
    refuse("unauthenticated", `'Expiration time' claim ('exp') ${rule}`);
  }
  if (exp * SECOND > now + LONGEST_LIFE + CLOCK_DRIFT) {
    refuse("unauthenticated", "'Expiration time' claim ('exp') is too far in the future");
  }
}

import type { Account } from "./accounts.ts";
import type { Scopes } from "./scopes.ts";

export type Grant = {
  id: number;
  scopes: Scopes;
  /** The only repository that the token works on, if it is limited to one. */
  repositoryId: number | null;
};

/** The repositories of one owner that a bot works on. `repositoryIds` is null for all of them. */
export type Reach = { ownerId: number; repositoryIds: number[] | null };

/** An app or a deploy key. An app's JWT reaches no repository. */
export type BotActor = {
  kind: "bot";
  bot: { id: number; name: string };
  credential:
    | { kind: "jwt"; appId: number; keyId: number }
    | { kind: "installation"; installationId: number }
    | { kind: "deploy-key" };
  reach: Reach;
  token: Grant;
  lacksWorkflows: boolean;
};

/** Who is asking. A user without a token is in a browser session. */
export type Actor =
  | { kind: "anonymous" }
  | { kind: "user"; user: Account; token?: Grant }
  | { kind: "job"; jobId: number; token: Grant }
  | BotActor;

export const ANONYMOUS: Actor = { kind: "anonymous" };

/** GitHub's name, because workflows compare `github.actor` and comment authors with it. */
export const JOB_ACTOR_NAME = "github-actions[bot]";

export function actorName(actor: Actor): string {
  if (actor.kind === "user") return actor.user.name;
  if (actor.kind === "bot") return actor.bot.name;
  return actor.kind === "job" ? JOB_ACTOR_NAME : "anonymous";
}

export function tokenOf(actor: Actor): Grant | undefined {
  return actor.kind === "anonymous" ? undefined : actor.token;
}

/** Who caused an event, in the form that the event keeps. */
export type Sender = {
  id: number;
  name: string;
  isJob: boolean;
  tokenId?: number;
  jobId?: number;
  /** It is an app whose token does not have the `workflows` permission. */
  lacksWorkflows?: boolean;
};

export function senderOf(actor: Actor): Sender {
  if (actor.kind === "bot") {
    const { bot, token, lacksWorkflows } = actor;
    return { id: bot.id, name: bot.name, isJob: false, tokenId: token.id, lacksWorkflows };
  }
  const id = actor.kind === "user" ? actor.user.id : 0;
  const jobId = actor.kind === "job" ? actor.jobId : undefined;
  return { id, name: actorName(actor), isJob: actor.kind === "job", tokenId: tokenOf(actor)?.id, jobId };
}

import type { Account } from "./accounts.ts";
import type { Scopes } from "./scopes.ts";

export type Grant = {
  id: number;
  scopes: Scopes;
  /** The only repository that the token works on, if it is limited to one. */
  repositoryId: number | null;
};

/** Who is asking. A user without a token is in a browser session. */
export type Actor =
  { kind: "anonymous" } | { kind: "user"; user: Account; token?: Grant } | { kind: "job"; jobId: number; token: Grant };

export const ANONYMOUS: Actor = { kind: "anonymous" };

/** GitHub's name, because workflows compare `github.actor` and comment authors with it. */
export const JOB_ACTOR_NAME = "github-actions[bot]";

export function actorName(actor: Actor): string {
  if (actor.kind === "user") return actor.user.name;
  return actor.kind === "job" ? JOB_ACTOR_NAME : "anonymous";
}

export function tokenOf(actor: Actor): Grant | undefined {
  return actor.kind === "anonymous" ? undefined : actor.token;
}

/** Who caused an event, in the form that the event keeps. */
export type Sender = { id: number; name: string; isJob: boolean; tokenId?: number; jobId?: number };

export function senderOf(actor: Actor): Sender {
  const id = actor.kind === "user" ? actor.user.id : 0;
  const jobId = actor.kind === "job" ? actor.jobId : undefined;
  return { id, name: actorName(actor), isJob: actor.kind === "job", tokenId: tokenOf(actor)?.id, jobId };
}

// An endpoint translates GitHub's request into operations, and what they did into GitHub's shapes.
// The operations decide what is allowed. An endpoint presents what they return, and reads no row itself.

import * as v from "valibot";
import type { RepositoryAbility } from "../../accounts/abilities.ts";
import type { Actor } from "../../accounts/actor.ts";
import { isObject, type Json, type JsonObject } from "../../common/json.ts";
import { Refusal } from "../../common/refusal.ts";
import { validate } from "../../common/validate.ts";
import { authorise } from "../../forge/access.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { Callable, RepositoryName } from "../../operations/operation.ts";
import type { HttpContext } from "../http/context.ts";

type Sent = {
  actor: Actor;
  /** The JSON that was sent, less its nulls. A bare list arrives as `items`. */
  body: JsonObject;
  /** The names that were sent as null, for the few fields where that means "none". */
  nulls: string[];
  /** Calls an operation with fields as the client sent them, which only the operation's own checks know anything of. */
  forward: <Output>(operation: Callable<Output>, sent?: object) => Promise<Output>;
};

/** For an endpoint that is not under a repository. */
export type TopLevelContext = HttpContext &
  Sent & { call: <Output, Input>(operation: Callable<Output, Input>, input: NoInfer<Input>) => Promise<Output> };

/** `call` and `forward` name the repository themselves. */
export type GitHubContext = HttpContext &
  Sent & {
    repository: Repository;
    call: <Output, Input>(
      operation: Callable<Output, Input>,
      input: NoInfer<Omit<Input, keyof RepositoryName>>,
    ) => Promise<Output>;
  };

/** Returns a Response, JSON for a 200, or nothing for a 204. */
export type Endpoint<Context = GitHubContext> = ((context: Context) => Promise<Response | Json | undefined>) & {
  unsupported?: Unsupported;
  /** It only ever says that the feature is off. */
  isTurnedOff?: boolean;
};

/** By method and path under /repos/{owner}/{repo}. `{name*}` may hold slashes. */
export type Endpoints = Record<string, Endpoint>;

/** By method and path under /api/v3. */
export type TopLevelEndpoints = Record<string, Endpoint<TopLevelContext>>;

/** Parameters that GitHub documents and we do not act on, each with the values that ask for what we do anyway. */
export type Unsupported = Record<string, Json[]>;

/** To ignore one would be to give a wrong answer that looks right, so the door refuses it. */
export function refusing<Context>(unsupported: Unsupported, answer: Endpoint<Context>): Endpoint<Context> {
  return Object.assign((context: Context) => answer(context), { unsupported });
}

/** For an endpoint that has work to do before it calls its operation, which is not to be done for just anybody. */
export function requiring(ability: RepositoryAbility, answer: Endpoint): Endpoint {
  return async (context) => {
    authorise(context.app.db, context.actor, context.repository, ability);
    return answer(context);
  };
}

export function created(body: Json): Response {
  return Response.json(body, { status: 201 });
}

export function accepts({ request }: HttpContext, pattern: RegExp): boolean {
  return pattern.test(request.headers.get("accept") ?? "");
}

/** Checks the parameters that an endpoint acts on itself. An operation checks those that it is given. */
export function parameters<Entries extends v.ObjectEntries>(
  { query, body }: Pick<GitHubContext, "query" | "body">,
  entries: Entries,
): v.InferOutput<v.ObjectSchema<Entries, undefined>> {
  const sent: JsonObject = { ...query, ...body };
  return validate(v.object(entries), Object.fromEntries(Object.keys(entries).map((name) => [name, sent[name]])));
}

export function listOf(value: Json | undefined): Json[] {
  return value === undefined ? [] : [value].flat();
}

export function objectOf(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function withoutNulls(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null));
}

/** A refusal for which clients expect a status, or details, other than the usual ones. */
export class GitHubRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly details: JsonObject = {},
  ) {
    super(message);
  }
}

/** For `catch`: GitHub words a clash as a 422 with the code that clients look for. */
export function asAlreadyExists(resource: string, field: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof Refusal) || error.code !== "conflict") throw error;
    throw new GitHubRefusal(422, error.message, { errors: [{ resource, field, code: "already_exists" }] });
  };
}

/** For `catch`, where GitHub answers with another status than our 409. */
export function conflictAs(status: number): (error: unknown) => never {
  return (error) => {
    throw error instanceof Refusal && error.code === "conflict" ? new GitHubRefusal(status, error.message) : error;
  };
}

/** For `catch`, where clients look for GitHub's own words. Ours follow them, in `errors`. */
export function reworded(pattern: RegExp, status: number, words: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof Refusal) || !pattern.test(error.message)) throw error;
    const errors = [words, error.message].map((message) => ({ code: "custom", message }));
    throw new GitHubRefusal(status, words, { errors });
  };
}

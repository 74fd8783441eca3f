// A capability is declared once, here. The API route, its OpenAPI entry, the permission check and the audit row all
// come from the declaration, and pages call the same operation as the API does.

import * as v from "valibot";
import type { Ability } from "../accounts/abilities.ts";
import type { Account } from "../accounts/accounts.ts";
import type { Actor } from "../accounts/actor.ts";
import { recordAudit } from "../accounts/audit.ts";
import { type Level, reaches, type Scope } from "../accounts/scopes.ts";
import { refuse } from "../common/refusal.ts";
import { validate } from "../common/validate.ts";
import { authorise } from "../forge/access.ts";
import type { Repository } from "../forge/repositories.ts";
import type { App } from "../store/app.ts";
import type { Bytes } from "../store/blobs.ts";
import type { Content } from "../store/content.ts";

export type InputSchema = v.GenericSchema<object, object>;

export type Operation<Output = unknown> = {
  route: `${"GET" | "POST"} /api/${string}`;
  summary: string;
  /** What a caller needs, in words. */
  requires: string;
  /** The verb under which it is audited. Every operation that changes something has one. */
  audit?: string;
  input: InputSchema;
  output: v.GenericSchema;
  /** For an operation whose input may be larger than most. */
  largestBytes?: number;
  /** Checks the caller and the input, then acts. */
  call: (app: App, actor: Actor, input: unknown) => Promise<Output>;
};

export type OutputOf<Declared extends Operation> = Awaited<ReturnType<Declared["call"]>>;

/** An answer that is bytes rather than JSON. */
export class Download {
  constructor(
    readonly type: string,
    readonly body: string | Content | ReadableStream | AsyncIterable<string | Uint8Array>,
    readonly fileName?: string,
  ) {}
}

/** An input that is bytes rather than JSON. `statedSize` is what the sender says, or 0. */
export class Upload {
  constructor(
    readonly bytes: Bytes,
    readonly statedSize: number,
  ) {}
}

export const UploadedFile = v.instance(Upload, "must be the request's body, sent as application/octet-stream");

type Declaration<Context, Input extends InputSchema, Output extends v.GenericSchema> = Pick<
  Operation,
  "route" | "summary" | "audit"
> & {
  /** Fields whose names suggest a secret, and that are safe to record all the same. */
  alsoAudits?: string[];
  input: Input;
  output: Output;
  perform: (context: Context, input: v.InferOutput<Input>) => v.InferOutput<Output> | Promise<v.InferOutput<Output>>;
};

export type RepositoryContext = { app: App; actor: Actor; repository: Repository };

const RepositoryName = v.object({ owner: v.string(), repo: v.string() });

/** An operation on one repository, which the input names with `owner` and `repo`. */
export function repositoryOperation<Input extends InputSchema, Output extends v.GenericSchema>(
  declaration: Declaration<RepositoryContext, Input, Output> & { ability: Ability; largestBytes?: number },
): Operation<v.InferOutput<Output>> {
  const { route, summary, audit, largestBytes, output, ability } = declaration;
  const call = async (app: App, actor: Actor, raw: unknown): Promise<v.InferOutput<Output>> => {
    const { owner, repo } = validate(RepositoryName, raw);
    const repository = authorise(app.db, actor, owner, repo, ability);
    return perform(declaration, { app, actor, repository }, raw);
  };
  const input = v.intersect([RepositoryName, declaration.input]) as InputSchema;
  return { route, summary, audit, largestBytes, input, output, requires: ability, call };
}

export type UserContext = { app: App; actor: Actor; user: Account };

/** An operation for a signed-in user. With a token, it needs the scope too. */
export function userOperation<Input extends InputSchema, Output extends v.GenericSchema>(
  declaration: Declaration<UserContext, Input, Output> & { scope?: `${Scope}:${Level}`; forAdministrators?: boolean },
): Operation<v.InferOutput<Output>> {
  const { route, summary, audit, input, output, scope, forAdministrators } = declaration;
  const call = async (app: App, actor: Actor, raw: unknown): Promise<v.InferOutput<Output>> => {
    if (actor.kind === "anonymous") refuse("unauthenticated", "Sign in, or send a token.");
    if (actor.kind === "job") refuse("forbidden", "A job's token works only on the job's own repository.");
    if (forAdministrators && !actor.user.isAdmin) refuse("forbidden", "Only an administrator can do this.");
    if (scope && actor.token) {
      const [name, level] = scope.split(":") as [Scope, Level];
      if (actor.token.repositoryId !== null) refuse("forbidden", "This token is limited to one repository.");
      if (!reaches(actor.token.scopes[name], level)) refuse("forbidden", `The token lacks the scope ${scope}.`);
    }
    return perform(declaration, { app, actor, user: actor.user }, raw);
  };
  const requires = [forAdministrators ? "an administrator" : "a user", scope].filter(Boolean).join(", with ");
  return { route, summary, audit, input, output, requires, call };
}

/** An operation that anybody may call. It has to show each caller only what they may see. */
export function openOperation<Input extends InputSchema, Output extends v.GenericSchema>(
  declaration: Declaration<{ app: App; actor: Actor }, Input, Output>,
): Operation<v.InferOutput<Output>> {
  const { route, summary, audit, input, output } = declaration;
  return {
    route,
    summary,
    audit,
    input,
    output,
    requires: "nothing",
    call: (app, actor, raw) => perform(declaration, { app, actor }, raw),
  };
}

async function perform<
  Context extends { app: App; actor: Actor; repository?: Repository },
  Input extends InputSchema,
  Output extends v.GenericSchema,
>(declaration: Declaration<Context, Input, Output>, context: Context, raw: unknown): Promise<v.InferOutput<Output>> {
  const input = validate(declaration.input, raw);
  const output = await declaration.perform(context, input);
  const { app, actor, repository } = context;
  const { audit: verb, alsoAudits } = declaration;
  if (verb) recordAudit(app, { verb, actor, repository, detail: auditable(input, alsoAudits) });
  return output;
}

// Some hosts take a token as a mirror's `username`.
const SENSITIVE_FIELD = /value|username|password|secret|token|code|url/i;

/** The short, plain fields of an input. What is structured, long or possibly secret stays out of the audit log. */
function auditable(input: object, safe: string[] = []): Record<string, unknown> {
  const isPlain = ([name, value]: [string, unknown]): boolean => {
    const isShort = [value].flat().every((item) => typeof item !== "object") && String(value).length <= 200;
    const maybeSecret = typeof value !== "number" && SENSITIVE_FIELD.test(name) && !safe.includes(name);
    return isShort && !maybeSecret;
  };
  return Object.fromEntries(Object.entries(input).filter(isPlain));
}

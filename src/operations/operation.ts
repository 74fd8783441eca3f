// A capability is declared once, here. The API route, its OpenAPI entry, the permission check and the audit row all
// come from the declaration, and every door calls the same operation.

import * as v from "valibot";
import {
  type InstanceAbility,
  OWNER_ABILITIES,
  type OwnerAbility,
  type RepositoryAbility,
} from "../accounts/abilities.ts";
import { type Account, requireAccount } from "../accounts/accounts.ts";
import { type Actor, type BotActor, senderOf } from "../accounts/actor.ts";
import { requireOrganisation } from "../accounts/organisations.ts";
import { whyNotAsUser } from "../accounts/owner-access.ts";
import type { Level, Scope } from "../accounts/scopes.ts";
import { refuse } from "../common/refusal.ts";
import { validate } from "../common/validate.ts";
import { authorise, authorisedRepository, INSTANCE } from "../forge/access.ts";
import type { ChangeContext } from "../forge/change-context.ts";
import type { App } from "../store/app.ts";
import { Name } from "./fields.ts";
import { type CallerContext, type InputSchema, type Precondition, runSteps, type Steps } from "./steps.ts";

export type Operation<Output = unknown, Input = never> = {
  route: `${"GET" | "POST"} /api/${string}`;
  summary: string;
  /** What a caller needs: abilities by their names, or else words. */
  requires: string;
  audit?: string;
  input: InputSchema;
  output: v.GenericSchema;
  /** For an operation whose input may be larger than most. */
  largestBytes?: number;
  /** Checks the caller, then the input, and acts. */
  call: (app: App, actor: Actor, input: Input) => Promise<Output>;
  /** The same for input that came from outside, of which nothing is known. */
  forward: (app: App, actor: Actor, sent: unknown, precondition?: Precondition) => Promise<Output>;
  /** For a precondition, which cannot wait. Only a read that needs nothing but the database can answer. */
  readNow: (app: App, actor: Actor, sent: unknown) => Output;
};

export type Callable<Output = unknown, Input = never> = Pick<Operation<Output, Input>, "call" | "forward">;

export type OutputOf<Declared extends Callable> = Awaited<ReturnType<Declared["call"]>>;

type Declaration<Context, Input extends InputSchema, Output extends v.GenericSchema, Prepared> = Pick<
  Operation,
  "summary" | "largestBytes"
> &
  Steps<Context, Input, Output, Prepared>;

type Declared<Input extends InputSchema, Output extends v.GenericSchema, Address = unknown> = Operation<
  v.InferOutput<Output>,
  v.InferInput<Input> & Address
>;

/** `admit` checks the caller, before the input is looked at for anything but the resource's name. */
function declare<Context extends CallerContext, Input extends InputSchema, Output extends v.GenericSchema, Prepared>(
  declaration: Declaration<Context, Input, Output, Prepared>,
  requires: string,
  admit: (caller: CallerContext, sent: unknown) => Context,
): Declared<Input, Output> {
  const { route, summary, input, output, largestBytes } = declaration;
  const audit = "audit" in declaration ? declaration.audit : undefined;
  const call = async (
    app: App,
    actor: Actor,
    sent: unknown,
    precondition?: Precondition,
  ): Promise<v.InferOutput<Output>> => {
    return runSteps(declaration, admit({ app, actor }, sent), sent, precondition);
  };
  const readNow = (app: App, actor: Actor, sent: unknown): v.InferOutput<Output> => {
    if (!("read" in declaration)) throw new Error(`${route} is not a read.`);
    const answer = declaration.read(admit({ app, actor }, sent), validate(input, sent));
    if (answer instanceof Promise) throw new Error(`${route} cannot answer without waiting.`);
    return answer;
  };
  return { route, summary, requires, audit, input, output, largestBytes, call, forward: call, readNow };
}

export type RepositoryContext = CallerContext & ChangeContext;

const RepositoryName = v.object({ owner: v.string(), repo: v.string() });
export type RepositoryName = v.InferOutput<typeof RepositoryName>;

function inRepository({ app, actor }: CallerContext, sent: unknown, ability: RepositoryAbility): RepositoryContext {
  const { owner, repo } = validate(RepositoryName, sent);
  return { app, actor, sender: senderOf(actor), repository: authorisedRepository(app.db, actor, owner, repo, ability) };
}

/** An operation on one repository, which the input names with `owner` and `repo`. */
export function repositoryOperation<Input extends InputSchema, Output extends v.GenericSchema, Prepared = undefined>(
  declaration: Declaration<RepositoryContext, Input, Output, Prepared> & {
    ability: RepositoryAbility;
    /** For the API's description, where the operation itself asks for more than `ability`. */
    requires?: string;
    /** Refuses a caller for whom `ability` is not enough. Like that, it comes before the input is looked at. */
    alsoChecks?: (context: RepositoryContext) => void;
  },
): Declared<Input, Output, RepositoryName> {
  const { ability, requires = ability } = declaration;
  const operation = declare(declaration, requires, (caller, sent) => {
    const context = inRepository(caller, sent, ability);
    declaration.alsoChecks?.(context);
    return context;
  });
  return { ...operation, input: v.intersect([RepositoryName, declaration.input]) as InputSchema };
}

/** A read that is checked as an operation is, but has no route. It returns records, for a door with shapes of its own. */
export function repositoryQuery<Input extends InputSchema, Output>(declaration: {
  ability: RepositoryAbility;
  input: Input;
  read: (context: RepositoryContext, input: v.InferOutput<Input>) => Output | Promise<Output>;
}): Callable<Output, v.InferInput<Input> & RepositoryName> {
  const { ability, input, read } = declaration;
  const call = async (app: App, actor: Actor, sent: unknown): Promise<Output> => {
    return read(inRepository({ app, actor }, sent, ability), validate(input, sent));
  };
  return { call, forward: call };
}

export type UserContext = CallerContext & { user: Account };

function asUser(caller: CallerContext, needed?: { scope: Scope; level: Level }): UserContext {
  const { actor } = caller;
  const refusal = whyNotAsUser(actor, needed);
  if (refusal || actor.kind !== "user") throw refusal;
  return { ...caller, user: actor.user };
}

/** An operation for any signed-in user, on what is their own or on what it authorises itself. */
export function userOperation<Input extends InputSchema, Output extends v.GenericSchema, Prepared = undefined>(
  declaration: Declaration<UserContext, Input, Output, Prepared> & { scope?: `${Scope}:${Level}` },
): Declared<Input, Output> {
  const [scope, level] = (declaration.scope?.split(":") ?? []) as [Scope, Level] | [];
  const requires = scope ? `a user, with ${declaration.scope}` : "a user";
  return declare(declaration, requires, (caller) => asUser(caller, scope && level && { scope, level }));
}

export type OwnerContext = UserContext & { owner: Account };

const OrganisationName = v.object({ organisation: Name });
const OwnerName = v.object({ owner: Name });

/** An operation on an owner, which the input names with `organisation` for those abilities, and otherwise with `owner`. */
export function ownerOperation<Input extends InputSchema, Output extends v.GenericSchema, Prepared = undefined>(
  declaration: Declaration<OwnerContext, Input, Output, Prepared> & { ability: OwnerAbility },
): Declared<Input, Output> {
  const { ability } = declaration;
  return declare(declaration, ability, (caller, sent) => onOwner(caller, sent, ability));
}

function onOwner(caller: CallerContext, sent: unknown, ability: OwnerAbility): OwnerContext {
  const { db } = caller.app;
  const context = asUser(caller, OWNER_ABILITIES[ability]);
  const owner = ability.startsWith("organisation:")
    ? requireOrganisation(db, validate(OrganisationName, sent).organisation)
    : requireAccount(db, validate(OwnerName, sent).owner);
  authorise(db, caller.actor, owner, ability);
  return { ...context, owner };
}

export function instanceOperation<Input extends InputSchema, Output extends v.GenericSchema, Prepared = undefined>(
  declaration: Declaration<UserContext, Input, Output, Prepared> & { ability: InstanceAbility },
): Declared<Input, Output> {
  return declare(declaration, declaration.ability, (caller) => {
    authorise(caller.app.db, caller.actor, INSTANCE, declaration.ability);
    return asUser(caller);
  });
}

const BOT_CREDENTIALS = {
  jwt: "a JWT that an app's private key has signed",
  installation: "a token of an app's installation",
};

export type BotContext<Kind extends keyof typeof BOT_CREDENTIALS> = CallerContext & {
  actor: BotActor;
  credential: Extract<BotActor["credential"], { kind: Kind }>;
};

/** An operation that an app calls about itself. */
export function botOperation<
  Kind extends keyof typeof BOT_CREDENTIALS,
  Input extends InputSchema,
  Output extends v.GenericSchema,
>(
  declaration: Declaration<BotContext<Kind>, Input, Output, undefined> & { credential: Kind },
): Declared<Input, Output> {
  const requires = BOT_CREDENTIALS[declaration.credential];
  return declare(declaration, requires, ({ app, actor }) => {
    if (actor.kind !== "bot" || actor.credential.kind !== declaration.credential) {
      refuse(actor.kind === "anonymous" ? "unauthenticated" : "forbidden", `This takes ${requires}.`);
    }
    return { app, actor, credential: actor.credential as BotContext<Kind>["credential"] };
  });
}

/** An operation that anybody may call. It has to show each caller only what they may see. */
export function openOperation<Input extends InputSchema, Output extends v.GenericSchema>(
  declaration: Declaration<CallerContext, Input, Output, undefined>,
): Declared<Input, Output> {
  return declare(declaration, "nothing", (caller) => caller);
}

type Query<Context, Input extends InputSchema, Output> = {
  input: Input;
  read: (context: Context, input: v.InferOutput<Input>) => Output | Promise<Output>;
};

/** These three are to their operations what `repositoryQuery` is to a repository's. */
export function openQuery<Input extends InputSchema, Output>({
  input,
  read,
}: Query<CallerContext, Input, Output>): Callable<Output, v.InferInput<Input>> {
  const call = async (app: App, actor: Actor, sent: unknown): Promise<Output> =>
    read({ app, actor }, validate(input, sent));
  return { call, forward: call };
}

export function userQuery<Input extends InputSchema, Output>({
  input,
  read,
  needs,
}: Query<UserContext, Input, Output> & { needs?: { scope: Scope; level: Level } }): Callable<
  Output,
  v.InferInput<Input>
> {
  const call = async (app: App, actor: Actor, sent: unknown): Promise<Output> => {
    return read(asUser({ app, actor }, needs), validate(input, sent));
  };
  return { call, forward: call };
}

export function ownerQuery<Input extends InputSchema, Output>({
  input,
  read,
  ability,
}: Query<OwnerContext, Input, Output> & { ability: OwnerAbility }): Callable<Output, v.InferInput<Input>> {
  const call = async (app: App, actor: Actor, sent: unknown): Promise<Output> => {
    return read(onOwner({ app, actor }, sent, ability), validate(input, sent));
  };
  return { call, forward: call };
}

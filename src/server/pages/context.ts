import type { RepositoryHeader } from "../../../views/viewer.ts";
import type { RepositoryAbility } from "../../accounts/abilities.ts";
import { type Actor, ANONYMOUS } from "../../accounts/actor.ts";
import { SESSION_LIFETIME, sessionUser } from "../../accounts/sessions.ts";
import { SECOND } from "../../common/time.ts";
import { authorisedRepository, can } from "../../forge/access.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { Callable, Operation } from "../../operations/operation.ts";
import type { Precondition } from "../../operations/steps.ts";
import type { App } from "../../store/app.ts";
import type { HttpContext } from "../http/context.ts";

const COOKIE = "reviewos_session";

type Visitor = {
  actor: Actor;
  session?: string;
  /** The page is being drawn again for those who have it open, and what is marked `data-kept` may be left empty. */
  isRedraw?: boolean;
  /** What follows a `/*` at the end of the page's path, decoded. */
  rest: string;
  /** Calls an operation as the visitor. The path's parameters, such as `owner` and `repo`, complete the input. */
  call: <Output, Input>(operation: Callable<Output, Input>, input?: NoInfer<Partial<Input>>) => Promise<Output>;
  /** The same with a form's fields or the query, which only the operation's own checks know anything of. */
  forward: <Output>(operation: Callable<Output>, sent: object, precondition?: Precondition) => Promise<Output>;
  /** Reads without waiting, as a precondition has to. */
  readNow: <Output>(operation: Operation<Output>, sent?: object) => Output;
  /** The audit verbs of the changes that this request has asked for, from which its notice is worded. */
  verbs: string[];
  /** The fields of the form that is being shown again, if any. */
  sent?: Record<string, unknown>;
};

/** One request from a browser. */
export type PageContext = HttpContext & Visitor;

export function resolveVisitor(context: HttpContext): Visitor {
  const { app } = context;
  const { "*": rest = "", ...params } = context.params;
  const cookie = cookieOf(context, COOKIE);
  const user = cookie ? sessionUser(app, cookie) : undefined;
  const actor: Actor = user ? { kind: "user", user } : ANONYMOUS;
  const verbs: string[] = [];
  const forward = <Output>(
    operation: Callable<Output>,
    sent?: object,
    precondition?: Precondition,
  ): Promise<Output> => {
    if ("audit" in operation && typeof operation.audit === "string") verbs.push(operation.audit);
    return operation.forward(app, actor, { ...sent, ...params }, precondition);
  };
  const readNow = <Output>(operation: Operation<Output>, sent?: object): Output => {
    return operation.readNow(app, actor, { ...sent, ...params });
  };
  return { actor, session: user && cookie ? cookie : undefined, rest, call: forward, forward, readNow, verbs };
}

type InRepository = { repository: Repository; header: RepositoryHeader; can: (ability: RepositoryAbility) => boolean };

export type RepositoryPageContext = PageContext & InRepository;

export function resolveRepository({ app, actor, params }: PageContext, ability: RepositoryAbility): InRepository {
  const repository = authorisedRepository(app.db, actor, params.owner ?? "", params.repo ?? "", ability);
  const allows = (wanted: RepositoryAbility): boolean => can(app.db, actor, repository, wanted);
  const { owner, name, fullName, isPrivate } = repository;
  const header = {
    owner,
    name,
    path: `/${fullName}`,
    isPrivate: isPrivate === 1,
    isArchived: repository.isArchived === 1,
    seesFindings: allows("finding:read"),
    canAdminister: allows("repository:settings"),
  };
  return { repository, header, can: allows };
}

/** The header that signs a browser in, or without a session signs it out. */
export function sessionCookie(app: App, session?: string): Record<string, string> {
  return cookieHeader(app, COOKIE, session ?? "", session ? SESSION_LIFETIME : 0);
}

export function cookieHeader(app: App, name: string, value: string, lifetime: number): Record<string, string> {
  const options = { path: "/", httpOnly: true, sameSite: "lax", secure: app.url.startsWith("https:") } as const;
  return { "set-cookie": new Bun.Cookie(name, value, { ...options, maxAge: lifetime / SECOND }).toString() };
}

export function cookieOf({ request }: HttpContext, name: string): string | null {
  return new Bun.CookieMap(request.headers.get("cookie") ?? "").get(name);
}

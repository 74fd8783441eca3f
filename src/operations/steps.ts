// What an operation does once its caller has been let in.

import type * as v from "valibot";
import type { Actor } from "../accounts/actor.ts";
import { recordAudit } from "../accounts/audit.ts";
import { validate } from "../common/validate.ts";
import { placeOfRepository } from "../forge/audit.ts";
import { type Repository, requireRepository } from "../forge/repositories.ts";
import type { App } from "../store/app.ts";
import type { Preparation } from "../store/changes.ts";
import { auditDetail } from "./audit-detail.ts";
import { placeNamedBy } from "./audit-place.ts";

export type InputSchema = v.GenericSchema<object, object>;

export type CallerContext = { app: App; actor: Actor };

/** Refuses if the change should not go ahead. It is called first in the change's own transaction, so nothing comes between. */
export type Precondition = () => void;

/** Work that comes after the commit because no transaction can hold it: many batches, a fetch, or sending mail. */
export class FollowUp<Output> {
  constructor(readonly run: () => Promise<Output>) {}
}

export type Auditing = {
  /** For what the input does not say, such as the name of what an id stood for. It must hold no secret. */
  addToAudit: (detail: Record<string, string | number | boolean | undefined>) => void;
};

type ReadStep<Context, Input, Output> = {
  route: `GET /api/${string}`;
  read: (context: Context, input: Input) => Output | Promise<Output>;
};

type WriteSteps<Context, Input, Output, Prepared> = {
  route: `POST /api/${string}`;
  /** The verb under which it is audited. Every operation that changes something has one. */
  audit?: string;
  /** Fields whose names suggest a secret, and that are safe to record all the same. */
  alsoAudits?: string[];
  /** What needs git, the network or a password's hash. It changes nothing that a refusal would have to take back. */
  prepare?: (context: Context & Preparation, input: Input) => Promise<Prepared>;
  /** One transaction, which also holds the events and the audit row. A refusal undoes all of it. */
  commit: (
    context: Context & Preparation & Auditing,
    input: Input,
    prepared: Prepared,
  ) => (Output & { then?: never }) | FollowUp<Output>;
};

export type Steps<Context, Input extends InputSchema, Output extends v.GenericSchema, Prepared> = {
  input: Input;
  output: Output;
} & (
  | ReadStep<Context, v.InferOutput<Input>, v.InferOutput<Output>>
  | WriteSteps<Context, v.InferOutput<Input>, v.InferOutput<Output>, Prepared>
);

export async function runSteps<
  Context extends CallerContext & { repository?: Repository },
  Input extends InputSchema,
  Output extends v.GenericSchema,
  Prepared,
>(
  steps: Steps<Context, Input, Output, Prepared>,
  context: Context,
  sent: unknown,
  precondition?: Precondition,
): Promise<v.InferOutput<Output>> {
  const input = validate(steps.input, sent);
  if ("read" in steps) return steps.read(context, input);
  const committed = await write(steps, context, input, precondition);
  const output = committed instanceof FollowUp ? await committed.run() : committed;
  // The caller can count on what its change sets off, such as runs, to exist.
  if (context.repository) await context.app.outbox.deliver(context.repository.id);
  return output;
}

async function write<
  Context extends CallerContext & { repository?: Repository },
  Input extends object,
  Output,
  Prepared,
>(
  { prepare, commit, audit: verb, alsoAudits }: WriteSteps<Context, Input, Output, Prepared>,
  context: Context,
  input: Input,
  precondition?: Precondition,
): Promise<Output | FollowUp<Output>> {
  const { app, actor, repository } = context;
  await using held = new AsyncDisposableStack();
  // Preparing can end by moving a ref, which a refusal would not take back.
  if (prepare) precondition?.();
  // Without a wait, nothing can change between the check of the caller and the commit.
  const prepared = (prepare && (await prepare({ ...context, held }, input))) as Prepared;
  return app.db.transaction(() => {
    if (prepare && repository) requireRepository(app.db, repository.id);
    precondition?.();
    const detail = auditDetail(input, alsoAudits);
    // Asked first, since a deletion takes the answer away.
    const earlier = repository && placeOfRepository(app.db, repository);
    const output = commit({ ...context, held, addToAudit: (more) => Object.assign(detail, more) }, input, prepared);
    if (verb)
      recordAudit(app, {
        verb,
        actor,
        detail,
        ...(earlier ?? placeNamedBy(app.db, actor, { owner: detail.owner as string | undefined, ...input })),
      });
    return output;
  });
}

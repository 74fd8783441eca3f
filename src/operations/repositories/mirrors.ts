import * as v from "valibot";
import { requireAccount } from "../../accounts/accounts.ts";
import { Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { authoriseAddress } from "../../forge/addresses.ts";
import * as mirrors from "../../forge/mirrors.ts";
import { draftRepository } from "../../forge/repositories.ts";
import { checkDestination } from "../../outbound/addresses.ts";
import { Nothing } from "../fields.ts";
import { type RepositoryContext, repositoryOperation, userOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";
import { REMOTE_FIELDS, RemoteSummary, summariseRemote } from "./mirror-shapes.ts";
import { currently, NEW_REPOSITORY_FIELDS, OneRepository } from "./repository-shapes.ts";

const MINUTES_IN_A_MONTH = 30 * 24 * 60;

const SOURCE_FIELDS = {
  ...REMOTE_FIELDS,
  interval_minutes: v.optional(v.pipe(Positive, v.maxValue(MINUTES_IN_A_MONTH)), 10),
};

const OneMirror = v.object({
  mirror: v.nullable(v.object({ ...RemoteSummary.entries, interval_minutes: v.number() })),
});

function describeMirror({ app, repository }: RepositoryContext): v.InferOutput<typeof OneMirror> {
  const mirror = mirrors.mirrorOf(app.db, repository);
  return { mirror: mirror ? { ...summariseRemote(mirror), interval_minutes: mirror.minutes } : null };
}

export const createMirror = userOperation({
  route: "POST /api/repos/mirror",
  summary: "Create a repository that follows one on another host. Its first fetch starts within seconds",
  scope: "contents:write",
  audit: "mirror.created",
  input: v.object({ ...NEW_REPOSITORY_FIELDS, ...SOURCE_FIELDS }),
  output: OneRepository,
  prepare: async (context, input) => {
    const { app, actor, user } = context;
    const owner = requireAccount(app.db, input.owner ?? user.name);
    authoriseAddress(app.db, actor, owner, input.repo);
    await checkDestination(input.url, app.settings.outbound_allow);
    return draftRepository(context, owner, input.repo);
  },
  commit: ({ app, actor }, input, { create }) => {
    const repository = create({ name: input.repo, isPrivate: input.private, description: input.description });
    mirrors.setSource(app, repository, { ...input, minutes: input.interval_minutes });
    return currently({ app, actor, repository });
  },
});

export const showMirror = repositoryOperation({
  route: "GET /api/repos/mirror",
  summary: "Read a mirror's source, and how its last fetch went",
  ability: "repository:people",
  input: Nothing,
  output: OneMirror,
  read: describeMirror,
});

export const updateMirror = repositoryOperation({
  route: "POST /api/repos/mirror/update",
  summary: "Change a mirror's source. A new address does not inherit the old one's password",
  ability: "repository:settings",
  audit: "mirror.updated",
  input: v.object(SOURCE_FIELDS),
  output: OneMirror,
  prepare: ({ app }, { url }) => checkDestination(url, app.settings.outbound_allow),
  commit: (context, source) => {
    const { app, repository } = context;
    mirrors.requireMirror(app.db, repository);
    mirrors.setSource(app, repository, { ...source, minutes: source.interval_minutes });
    return describeMirror(context);
  },
});

export const syncMirror = repositoryOperation({
  route: "POST /api/repos/mirror/sync",
  summary: "Fetch from a mirror's source now, and answer when that is done",
  ability: "repository:settings",
  audit: "mirror.synced",
  input: Nothing,
  output: OneMirror,
  commit: (context) => {
    const { app, repository } = context;
    mirrors.requireMirror(app.db, repository);
    if (repository.isArchived) refuse("conflict", `${repository.fullName} is archived. Unarchive it first.`);
    return new FollowUp(async () => {
      await mirrors.syncMirror(app, repository);
      return describeMirror(context);
    });
  },
});

export const stopMirror = repositoryOperation({
  route: "POST /api/repos/mirror/stop",
  summary: "Stop following the source, and take pushes instead",
  ability: "repository:settings",
  audit: "mirror.stopped",
  input: Nothing,
  output: Nothing,
  commit: ({ app, repository }) => {
    mirrors.stopMirroring(app.db, repository);
    return {};
  },
});

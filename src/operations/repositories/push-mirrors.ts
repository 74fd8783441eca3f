import * as v from "valibot";
import { authorise } from "../../forge/access.ts";
import * as pushMirrors from "../../forge/push-mirrors/push-mirrors.ts";
import { checkDestination } from "../../outbound/addresses.ts";
import { Nothing } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";
import { REMOTE_FIELDS, RemoteSummary, summariseRemote } from "./mirror-shapes.ts";

const OnePushMirror = v.object({ push_mirror: v.nullable(RemoteSummary) });

function describe({ app, repository }: RepositoryContext): v.InferOutput<typeof OnePushMirror> {
  const mirror = pushMirrors.pushMirrorOf(app.db, repository);
  return { push_mirror: mirror ? summariseRemote(mirror) : null };
}

export const showPushMirror = repositoryOperation({
  route: "GET /api/repos/push-mirror",
  summary: "Read where a repository is pushed to, and how the last push went",
  ability: "repository:people",
  input: Nothing,
  output: OnePushMirror,
  read: describe,
});

export const setPushMirror = repositoryOperation({
  route: "POST /api/repos/push-mirror",
  summary: "Keep a copy on another host up to date. A new address does not inherit the old one's password",
  ability: "repository:settings",
  requires: "repository:settings and repository:read",
  audit: "push_mirror.set",
  input: v.object(REMOTE_FIELDS),
  output: OnePushMirror,
  prepare: ({ app, actor, repository }, { url }) => {
    // Or a token that may not read the code could have it sent anywhere.
    authorise(app.db, actor, repository, "repository:read");
    return checkDestination(url, app.settings.outbound_allow);
  },
  commit: (context, target) => {
    pushMirrors.setPushMirror(context.app, context.repository, target);
    const { host, pathname } = new URL(target.url);
    context.addToAudit({ destination: host + pathname });
    return describe(context);
  },
});

export const syncPushMirror = repositoryOperation({
  route: "POST /api/repos/push-mirror/sync",
  summary: "Push to the mirror now, and answer when that is done",
  ability: "repository:settings",
  audit: "push_mirror.synced",
  input: Nothing,
  output: OnePushMirror,
  commit: (context) => {
    pushMirrors.requirePushMirror(context.app.db, context.repository);
    return new FollowUp(async () => {
      await pushMirrors.syncPushMirror(context.app, context.repository);
      return describe(context);
    });
  },
});

export const stopPushMirror = repositoryOperation({
  route: "POST /api/repos/push-mirror/stop",
  summary: "Stop pushing to the mirror, and forget its address and password",
  ability: "repository:settings",
  audit: "push_mirror.stopped",
  input: Nothing,
  output: Nothing,
  commit: ({ app, repository }) => {
    pushMirrors.requirePushMirror(app.db, repository);
    pushMirrors.stopPushMirror(app.db, repository);
    return {};
  },
});

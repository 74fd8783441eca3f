// Which actions may run, and the instance's copies of them.

import * as v from "valibot";
import { acceptMove, listMovedTags } from "../../actions/exact-tags.ts";
import * as mirrors from "../../actions/mirrors.ts";
import { ActionPolicy, instancePolicy, ownerPolicy, setOwnerPolicy } from "../../actions/policy.ts";
import { listTools } from "../../actions/tools.ts";
import { isoTime } from "../../common/time.ts";
import { refreshMirrors } from "../../engine/actions-in-use.ts";
import { OfferedTool } from "../../protocol/toolkit.ts";
import { Nothing, Time } from "../fields.ts";
import { instanceOperation, ownerOperation, repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";

export const showActionPolicy = repositoryOperation({
  route: "GET /api/repos/action-policy",
  summary: "Read the two policies that an action has to pass here: the instance's and the owner's",
  ability: "repository:people",
  input: Nothing,
  output: v.object({
    has_moved_tags: v.pipe(
      v.boolean(),
      v.description("For an administrator, whether a moved tag waits for a decision."),
    ),
    host: v.nullable(v.string()),
    instance: ActionPolicy,
    owner: ActionPolicy,
  }),
  read: ({ app, actor, repository }) => ({
    has_moved_tags: actor.kind === "user" && actor.user.isAdmin === 1 && listMovedTags(app.db).length > 0,
    host: app.settings.actions_host ?? null,
    instance: instancePolicy(app),
    owner: ownerPolicy(app.db, repository.ownerId),
  }),
});

export const updateActionPolicy = ownerOperation({
  route: "POST /api/action-policy",
  summary: "Change the policy for all of a user's or organisation's repositories. It can only narrow the instance's",
  ability: "owner:manage",
  audit: "action_policy.updated",
  input: v.object({ owner: v.string(), ...v.partial(ActionPolicy).entries }),
  output: v.object({ policy: ActionPolicy }),
  commit: ({ app: { db }, owner }, { owner: _, ...changes }) => {
    const policy = { ...ownerPolicy(db, owner.id), ...changes };
    setOwnerPolicy(db, owner.id, policy);
    return { policy };
  },
});

const MirrorSummary = v.object({
  name: v.string(),
  clone_url: v.string(),
  last_used_at: Time,
  refreshed_at: v.nullable(Time),
  failure: v.pipe(v.nullable(v.string()), v.description("Why the last refresh failed.")),
});

const MovedTag = v.object({
  name: v.pipe(v.string(), v.description("The mirror's, as host/owner/name.")),
  tag: v.string(),
  sha: v.pipe(v.string(), v.description("The commit that runs use.")),
  moved_to: v.string(),
});

export const listActionMirrors = instanceOperation({
  route: "GET /api/instance/actions",
  summary: "List the actions that the instance mirrors, and the tools that it gives to runners",
  ability: "instance:read",
  input: Nothing,
  output: v.object({ mirrors: v.array(MirrorSummary), moved_tags: v.array(MovedTag), tools: v.array(OfferedTool) }),
  read: ({ app }) => ({
    mirrors: mirrors.listMirrors(app.db).map(({ host, repository, usedAt, refreshedAt, fault }) => ({
      name: `${host}/${repository}`,
      clone_url: `${app.url}/actions/${host}/${repository}.git`,
      last_used_at: isoTime(usedAt),
      refreshed_at: isoTime(refreshedAt),
      failure: fault,
    })),
    moved_tags: listMovedTags(app.db).map(({ host, repository, tag, sha, movedTo }) => {
      return { name: `${host}/${repository}`, tag, sha, moved_to: movedTo };
    }),
    tools: listTools(app.db),
  }),
});

export const acceptMovedTag = instanceOperation({
  route: "POST /api/instance/actions/accept-tag",
  summary: "Let new runs use the commit that an action's exact version tag has moved to",
  ability: "instance:manage",
  audit: "action_tag.accepted",
  input: v.omit(MovedTag, ["sha"]),
  output: Nothing,
  commit: ({ app }, { name, tag, moved_to }) => {
    const [host = "", ...rest] = name.toLowerCase().split("/");
    acceptMove(app.db, { host, repository: rest.join("/") }, tag, moved_to);
    return {};
  },
});

export const refreshActionMirrors = instanceOperation({
  route: "POST /api/instance/actions/refresh",
  summary: "Refresh the mirrors now, as is done every hour",
  ability: "instance:manage",
  audit: "action_mirrors.refreshed",
  input: Nothing,
  output: Nothing,
  commit: ({ app }) => {
    return new FollowUp(async () => {
      await refreshMirrors(app);
      return {};
    });
  },
});

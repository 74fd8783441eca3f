// Which remote actions may run. The instance's policy and the owner's must both allow one, so each only narrows.
import * as v from "valibot";
import { YesOrNo } from "../common/fields.ts";
import { refuse } from "../common/refusal.ts";
import type { Repository } from "../forge/repositories.ts";
import { isSha } from "../git/refs.ts";
import { type ActionRequest, CONTAINER_ACTIONS, type ContainerActions } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { ActionPatterns, matchesAction } from "../workflow/action-patterns.ts";

export const ActionPolicy = v.object({
  allow: ActionPatterns,
  require_pinning: YesOrNo,
  containers: v.picklist(CONTAINER_ACTIONS),
});
export type ActionPolicy = v.InferOutput<typeof ActionPolicy>;

const OPEN: ActionPolicy = { allow: ["*"], require_pinning: false, containers: "dockerfiles" };

export function instancePolicy({ settings }: App): ActionPolicy {
  return {
    allow: settings.actions_allow,
    require_pinning: settings.actions_require_pinning,
    containers: settings.actions_containers,
  };
}

export function ownerPolicy(db: Db, ownerId: number): ActionPolicy {
  const [policy] = db.column<string>("SELECT policy FROM action_policies WHERE ownerId = $ownerId", { ownerId });
  return policy ? JSON.parse(policy) : OPEN;
}

export function setOwnerPolicy(db: Db, ownerId: number, policy: ActionPolicy): void {
  const sql = "REPLACE INTO action_policies (ownerId, policy) VALUES ($ownerId, $policy)";
  db.run(sql, { ownerId, policy: JSON.stringify(policy) });
}

export function containerActionsFor(app: App, { ownerId }: Repository): ContainerActions {
  const levels = [instancePolicy(app).containers, ownerPolicy(app.db, ownerId).containers];
  return CONTAINER_ACTIONS.find((level) => levels.includes(level)) ?? "none";
}

export function requireAllowed(app: App, { owner, ownerId, fullName }: Repository, request: ActionRequest): void {
  const defaultHost = app.settings.actions_host ?? "";
  const { host = defaultHost, repository, ref } = request;
  const action = { host, repository, ref, isOnDefaultHost: host.toLowerCase() === defaultHost.toLowerCase() };
  const uses = `${action.isOnDefaultHost ? "" : `${host}/`}${repository}@${ref}`;
  const levels = [
    { policy: instancePolicy(app), whose: "this instance", fix: "An operator can add it to actions_allow." },
    {
      policy: ownerPolicy(app.db, ownerId),
      whose: owner,
      fix: `It can be added at ${app.url}/${fullName}/settings/actions.`,
    },
  ];
  for (const { policy, whose, fix } of levels) {
    if (!policy.allow.some((pattern) => matchesAction(pattern, action))) {
      refuse("forbidden", `${uses} is not among the actions that ${whose} allows. ${fix}`);
    }
    if (policy.require_pinning && !isSha(ref)) {
      refuse(
        "forbidden",
        `${uses} is not pinned, which ${whose} requires. Write the commit's 40 characters after the @.`,
      );
    }
  }
}

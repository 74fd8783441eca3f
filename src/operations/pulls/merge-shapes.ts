// How a pull request stands to being merged, as its caller sees it.
import * as v from "valibot";
import { can } from "../../forge/access.ts";
import { protectionBinding, protectionOf } from "../../forge/protection.ts";
import { whyBranchStays, whyNotRestorable } from "../../forge/pulls/head-branch.ts";
import { allowedMethods } from "../../forge/pulls/merge-methods.ts";
import { isBehind, mustBeUpdated, obstaclesUnder } from "../../forge/pulls/obstacles.ts";
import { headLabel, MERGE_METHODS, type Pull } from "../../forge/pulls/pulls.ts";
import { stackOf } from "../../forge/pulls/stacks.ts";
import { areUpdatesAllowed, mayUpdateBranch, writesToFork } from "../../forge/pulls/update-branch.ts";
import { latestEntry } from "../../forge/queue/entries.ts";
import { tipOf } from "../../forge/refs.ts";
import type { RepositoryContext } from "../operation.ts";
import { EntrySummary, summariseEntry } from "./queue-shapes.ts";

const whether = (description: string): v.GenericSchema<boolean> => v.pipe(v.boolean(), v.description(description));

const StackedPull = v.object({
  number: v.number(),
  title: v.string(),
  head: v.string(),
  base: v.string(),
  draft: v.boolean(),
  depth: v.pipe(v.number(), v.description("How many have to land before it.")),
});

export const MergeStanding = v.object({
  obstacles: v.array(v.string()),
  required_checks: v.array(v.string()),
  merge_methods: v.pipe(v.array(v.picklist(MERGE_METHODS)), v.description("Those that the repository allows.")),
  uses_queue: v.boolean(),
  queue_entry: v.nullable(EntrySummary),
  can_bypass: whether("Whether all that holds it is rules that the caller may bypass."),
  behind: whether("Whether the base has commits that its branch lacks."),
  must_be_updated: whether("Whether a rule forbids merging it for that."),
  can_update_branch: whether("Whether it is behind, and the caller can update its branch."),
  updates_allowed: whether("Whether its fork lets the base's writers update its branch."),
  can_allow_updates: whether("Whether the caller can decide that."),
  has_spare_branch: whether("Whether its branch can now be deleted."),
  has_deleted_base: whether("Whether its base branch has gone."),
  has_deleted_fork: whether("Whether the fork that it came from has gone."),
  has_deleted_branch: whether("Whether its branch has gone, and can be restored."),
  stack: v.pipe(
    v.array(StackedPull),
    v.description("Those that it is stacked on, itself, and those that are stacked on it."),
  ),
});

export function mergeStandingOf(context: RepositoryContext, pull: Pull): v.InferOutput<typeof MergeStanding> {
  const { app, actor, repository } = context;
  const { db } = app;
  const protection = protectionOf(db, repository.id, pull.baseBranch);
  const obstacles = obstaclesUnder(db, repository, pull, protection);
  const isHeld = protection !== undefined && (obstacles.length > 0 || protection.usesQueue);
  const entry = latestEntry(db, pull.id);
  const canBeUpdated = isBehind(pull) && pull.conflicts.length === 0;
  return {
    obstacles,
    required_checks: protection?.requiredChecks ?? [],
    merge_methods: allowedMethods(repository),
    uses_queue: protection?.usesQueue ?? false,
    queue_entry: entry ? summariseEntry(db, entry) : null,
    can_bypass: isHeld && canBypass(context, pull),
    behind: isBehind(pull),
    must_be_updated: mustBeUpdated(pull, protection),
    can_update_branch: canBeUpdated && mayUpdateBranch(db, actor, repository, pull),
    updates_allowed: areUpdatesAllowed(db, pull),
    can_allow_updates: pull.state === "open" && !repository.isArchived && writesToFork(db, actor, pull),
    has_spare_branch: whyBranchStays(db, repository, pull) === undefined,
    has_deleted_base: pull.state === "closed" && !tipOf(db, repository, pull.baseBranch),
    has_deleted_fork: pull.headRepositoryId === null,
    has_deleted_branch: whyNotRestorable(db, repository, pull) === undefined,
    stack: stackOf(db, repository, pull).map(({ pull: each, depth }) => {
      const { number, title, baseBranch: base } = each;
      return { number, title, head: headLabel(each), base, draft: each.isDraft === 1, depth };
    }),
  };
}

function canBypass({ app: { db }, actor, repository, sender }: RepositoryContext, pull: Pull): boolean {
  const binding = protectionBinding(db, repository.id, pull.baseBranch, sender);
  if (binding?.usesQueue || obstaclesUnder(db, repository, pull, binding).length > 0) return false;
  return can(db, actor, repository, "pull:merge");
}

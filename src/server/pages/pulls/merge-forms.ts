// The forms of the merge box.

import { disableAutoMerge, enableAutoMerge } from "../../../operations/pulls/auto-merge.ts";
import * as branch from "../../../operations/pulls/head-branch.ts";
import { addToMergeQueue, removeFromMergeQueue } from "../../../operations/pulls/protection.ts";
import { mergePull } from "../../../operations/pulls/pulls.ts";
import type { RepositoryPageContext } from "../context.ts";
import { type FormHandler, submits } from "../forms.ts";
import { backTo } from "../issues/discussion.ts";

const toMergeBox = (_: unknown, context: RepositoryPageContext): string => backTo(context, "merge");

export const MERGE_FORMS: Record<string, FormHandler<RepositoryPageContext>> = {
  merge: submits(mergePull, toMergeBox),
  enqueue: submits(addToMergeQueue, toMergeBox),
  dequeue: submits(removeFromMergeQueue, toMergeBox),
  "auto-merge": submits(enableAutoMerge, toMergeBox),
  "disable-auto-merge": submits(disableAutoMerge, toMergeBox),
  bypass: submits(mergePull, toMergeBox),
  "update-branch": submits(branch.updateHeadBranch, toMergeBox),
  "allow-updates": submits(branch.allowBranchUpdates, toMergeBox),
  "delete-branch": submits(branch.deleteHeadBranch, toMergeBox),
  "restore-branch": submits(branch.restoreHeadBranch, toMergeBox),
};

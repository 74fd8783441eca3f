import type { listPullFixes, showPullFindings } from "../../src/operations/findings/pulls.ts";
import type { readConversation } from "../../src/operations/issues/comments.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { listChecks } from "../../src/operations/pulls/checks.ts";
import type { showPull } from "../../src/operations/pulls/pulls.ts";
import type { listReviews } from "../../src/operations/pulls/reviews.ts";
import type { RunSummary } from "../../src/operations/runs/shapes.ts";
import type { CommitAnnotation } from "../../src/results/annotations.ts";
import type { RepositoryHeader } from "../viewer.ts";

/** Where a discussion is, and what the viewer may do in it. */
export type Discussion = {
  header: RepositoryHeader;
  isLocked: boolean;
  canTakePart: boolean;
  canManage: boolean;
  /** Edit, close and resolve, which its author may do too. */
  canSteer: boolean;
};

export type Conversation = OutputOf<typeof readConversation>;
export type Reviews = OutputOf<typeof listReviews>;
export type ShownPull = OutputOf<typeof showPull>["pull"];

export type PullFindings = OutputOf<typeof showPullFindings>;
export type PullFixes = OutputOf<typeof listPullFixes>;

/** What every tab of a pull request knows. */
export type PullView = Discussion & {
  pull: ShownPull;
  checks: OutputOf<typeof listChecks>;
  annotations: CommitAnnotation[];
  findings: PullFindings;
  /** The runs of its head that wait for approval. */
  heldRuns: RunSummary[];
  canApproveRuns: boolean;
  canMerge: boolean;
};

/** What the tabs that show threads know besides. */
export type ReviewView = PullView & Reviews & { fixes: PullFixes; canApplySuggestions: boolean };

export function pullPath({ header, pull }: PullView): string {
  return `${header.path}/pull/${pull.number}`;
}

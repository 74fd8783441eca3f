// One request's edits to an issue or pull request, which are made together or not at all.
import { lockRepository } from "../../forge/change-context.ts";
import * as changes from "../../forge/issues/changes.ts";
import { type Issue, issueById } from "../../forge/issues/issues.ts";
import { requireUnlocked } from "../../forge/issues/locking.ts";
import { prepareProposalChange, setDraft } from "../../forge/pulls/proposing.ts";
import { pullOf } from "../../forge/pulls/pulls.ts";
import type { Preparation, PreparedChange } from "../../store/changes.ts";
import type { RepositoryContext } from "../operation.ts";

export type Edits = changes.Triage &
  Partial<Pick<Issue, "title" | "body" | "state">> & {
    state_reason?: "completed" | "not_planned";
    base?: string;
    draft?: boolean;
  };

export async function prepareEdits(
  context: RepositoryContext & Preparation,
  { id, kind }: Issue,
  edits: Edits,
): Promise<PreparedChange> {
  const { db } = context.app;
  const { state, state_reason: reason = "completed", base, draft } = edits;
  // Its author may still close it.
  if (state === "open" || edits.title !== undefined || edits.body !== undefined) requireUnlocked(context, { id });
  const changesProposal = kind === "pull" && (state !== undefined || base !== undefined);
  // So that a pull request is not closed or retargeted halfway through being merged.
  if (changesProposal) await lockRepository(context);
  const changeProposal = changesProposal
    ? await prepareProposalChange(context, pullOf(db, { id }), { reopens: state === "open", base })
    : undefined;

  return () => {
    const issue = issueById(db, id);
    changes.editIssue(context, issue, edits);
    changes.triageIssue(context, issue, edits);
    changeProposal?.();
    if (draft !== undefined) setDraft(context, pullOf(db, issue), draft);
    if (state === "closed") changes.closeIssue(context, issue, { kind: "closed", reason });
    if (edits.state_reason && state !== "open") changes.changeCloseReason(context, issue, edits.state_reason);
    if (state === "open" && kind === "issue") changes.reopenIssue(context, issue);
  };
}

// One request's edits to an issue or pull request, which are made together or not at all.
import * as v from "valibot";
import { validate } from "../../common/validate.ts";
import { lockRepository } from "../../forge/change-context.ts";
import * as changes from "../../forge/issues/changes.ts";
import { type Issue, issueById } from "../../forge/issues/issues.ts";
import { assigneesOf, labelsOf } from "../../forge/issues/labels.ts";
import { requireUnlocked } from "../../forge/issues/locking.ts";
import { prepareProposalChange, setDraft } from "../../forge/pulls/proposing.ts";
import { pullOf } from "../../forge/pulls/pulls.ts";
import type { Preparation, PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import type { RepositoryContext } from "../operation.ts";
import { TRIAGE_FIELDS } from "./fields.ts";

export type Edits = changes.Triage &
  Partial<Pick<Issue, "title" | "body" | "state">> & {
    state_reason?: "completed" | "not_planned";
    base?: string;
    draft?: boolean;
    add_labels?: string[];
    remove_labels?: string[];
    add_assignees?: string[];
    remove_assignees?: string[];
  };

/** Whether they need write access, even of its author. */
export function isTriage(edits: Edits): boolean {
  const { labels, add_labels, remove_labels, assignees, add_assignees, remove_assignees, milestone } = edits;
  const fields = [labels, add_labels, remove_labels, assignees, add_assignees, remove_assignees, milestone];
  return fields.some((field) => field !== undefined);
}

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
    changes.triageIssue(context, issue, triageOf(db, issue, edits));
    changeProposal?.();
    if (draft !== undefined) setDraft(context, pullOf(db, issue), draft);
    if (state === "closed") changes.closeIssue(context, issue, { kind: "closed", reason });
    if (edits.state_reason && state !== "open") changes.changeCloseReason(context, issue, edits.state_reason);
    if (state === "open" && kind === "issue") changes.reopenIssue(context, issue);
  };
}

/** Additions and removals apply to what it has at the commit, so that two requests at once do not undo each other. */
function triageOf(db: Db, { id }: Issue, edits: Edits): changes.Triage {
  const namesOf = (rows: { name: string }[] = []): string[] => rows.map(({ name }) => name);
  const { add_labels, remove_labels, add_assignees, remove_assignees } = edits;
  let { labels, assignees } = edits;
  if (add_labels || remove_labels) {
    labels = adjusted(labels ?? namesOf(labelsOf(db, [id]).get(id)), add_labels, remove_labels);
    validate(v.object({ labels: TRIAGE_FIELDS.labels }), { labels });
  }
  if (add_assignees || remove_assignees) {
    assignees = adjusted(assignees ?? namesOf(assigneesOf(db, [id]).get(id)), add_assignees, remove_assignees);
    validate(v.object({ assignees: TRIAGE_FIELDS.assignees }), { assignees });
  }
  return { labels, assignees, milestone: edits.milestone };
}

function adjusted(names: string[], added: string[] = [], removed: string[] = []): string[] {
  const byLowerCase = new Map([...names, ...added].map((name) => [name.toLowerCase(), name]));
  for (const name of removed) byLowerCase.delete(name.toLowerCase());
  return [...byLowerCase.values()];
}

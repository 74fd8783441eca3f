// Issues, and what pull requests share with them: text, state, labels and assignees.

import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import * as changes from "../../forge/issues/changes.ts";
import { addComment } from "../../forge/issues/commenting.ts";
import { type DetailedIssue, detailIssues } from "../../forge/issues/details.ts";
import { findIssue, type Issue } from "../../forge/issues/issues.ts";
import { putLabel, removeLabel } from "../../forge/issues/label-changes.ts";
import * as labels from "../../forge/issues/labels.ts";
import * as listing from "../../forge/issues/listing.ts";
import * as locking from "../../forge/issues/locking.ts";
import { Name, Nothing, omittable, PAGE_INFO } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { issueFor, issueOrPull, partFor, requirePart } from "./access.ts";
import { isTriage, prepareEdits } from "./editing.ts";
import { Body, FILTER_FIELDS, LabelName, LockReason, Remark, State, TRIAGE_FIELDS } from "./fields.ts";
import { applyTemplate, chosenTemplate, TEMPLATE_FIELDS } from "./from-template.ts";
import { IssueSummary, LabelSummary, summariseIssue, summariseLabel } from "./shapes.ts";

const OneIssue = v.object({ issue: IssueSummary, ...recordField<DetailedIssue>() });

function oneIssue(context: RepositoryContext, issue: Issue): v.InferOutput<typeof OneIssue> {
  const [detailed] = detailIssues(context.app.db, context.repository, [issue]) as [DetailedIssue];
  return { issue: summariseIssue(context, detailed), [RECORD]: detailed };
}

export const listIssues = repositoryOperation({
  route: "GET /api/repos/issues",
  summary: "List issues, by default newest first, and if asked the pull requests among them",
  ability: "issue:read",
  input: v.object({ ...FILTER_FIELDS, with_pulls: v.optional(YesOrNo, false) }),
  output: v.object({ issues: v.array(IssueSummary), ...PAGE_INFO, ...recordField<DetailedIssue[]>() }),
  read: (context, { with_pulls, ...search }) => {
    const { app, actor, repository } = context;
    const kind = with_pulls ? undefined : "issue";
    const { rows, ...info } = listing.listIssues(app.db, repository, { ...search, kind }, actor);
    const issues = detailIssues(app.db, repository, rows);
    return { issues: issues.map((issue) => summariseIssue(context, issue)), ...info, [RECORD]: issues };
  },
});

export const showIssue = repositoryOperation({
  route: "GET /api/repos/issues/show",
  summary: "Read an issue, or that part of a pull request",
  ability: "repository:see",
  requires: issueOrPull("read"),
  input: v.object({ number: Positive }),
  output: OneIssue,
  read: (context, { number }) => oneIssue(context, issueFor(context, number, "read")),
});

export const openIssue = repositoryOperation({
  route: "POST /api/repos/issues",
  summary: "Open an issue. Labels, assignees and a milestone need write access",
  ability: "issue:take-part",
  audit: "issue.opened",
  input: v.object({ title: Name, body: v.optional(Body), ...TRIAGE_FIELDS, ...TEMPLATE_FIELDS }),
  output: OneIssue,
  prepare: (context, { template }) => chosenTemplate(context, template),
  commit: (context, input, template) => {
    const replacesPresets = template && (input.labels || input.assignees);
    if (input.labels?.length || input.assignees?.length || input.milestone || replacesPresets)
      requirePart(context, { kind: "issue" }, "manage");
    const issue = changes.openIssue(context, { ...input, ...applyTemplate(context, input, template) });
    context.addToAudit({ number: issue.number });
    return oneIssue(context, issue);
  },
});

export const updateIssue = repositoryOperation({
  route: "POST /api/repos/issues/update",
  summary: "Edit, close or reopen an issue or pull request of one's own. Others', and triage, need write access",
  ability: "repository:see",
  requires: issueOrPull("take-part"),
  audit: "issue.updated",
  input: v.object({
    number: Positive,
    title: v.optional(Name),
    body: v.optional(Body),
    state: omittable(State),
    state_reason: omittable(v.picklist(["completed", "not_planned"])),
    comment: v.optional(v.pipe(Remark, v.description("A comment to add with the change, such as why it is closed"))),
    ...TRIAGE_FIELDS,
    add_labels: TRIAGE_FIELDS.labels,
    remove_labels: TRIAGE_FIELDS.labels,
    add_assignees: TRIAGE_FIELDS.assignees,
    remove_assignees: TRIAGE_FIELDS.assignees,
  }),
  output: OneIssue,
  prepare: (context, { number, ...edits }) => {
    const issue = issueFor(context, number, "take-part");
    requirePart(context, issue, isTriage(edits) ? "manage" : partFor(context, issue));
    return prepareEdits(context, issue, edits);
  },
  commit: (context, { number, comment }, edit) => {
    if (comment) addComment(context, findIssue(context.app.db, context.repository, number), comment);
    edit();
    return oneIssue(context, findIssue(context.app.db, context.repository, number));
  },
});

export const lockIssue = repositoryOperation({
  route: "POST /api/repos/issues/lock",
  summary: "Lock the conversation of an issue or pull request, so that only those who can write take part",
  ability: "repository:see",
  requires: issueOrPull("manage"),
  audit: "conversation.locked",
  input: v.object({ number: Positive, reason: omittable(LockReason) }),
  output: OneIssue,
  commit: (context, { number, reason = null }) => {
    locking.lockIssue(context, issueFor(context, number, "manage"), reason);
    return oneIssue(context, findIssue(context.app.db, context.repository, number));
  },
});

export const unlockIssue = repositoryOperation({
  route: "POST /api/repos/issues/unlock",
  summary: "Unlock a conversation",
  ability: "repository:see",
  requires: issueOrPull("manage"),
  audit: "conversation.unlocked",
  input: v.object({ number: Positive }),
  output: OneIssue,
  commit: (context, { number }) => {
    locking.unlockIssue(context, issueFor(context, number, "manage"));
    return oneIssue(context, findIssue(context.app.db, context.repository, number));
  },
});

export const listLabels = repositoryOperation({
  route: "GET /api/repos/labels",
  summary: "List a repository's labels",
  ability: "repository:see",
  input: Nothing,
  output: v.object({ labels: v.array(LabelSummary) }),
  read: ({ app, repository }) => ({ labels: labels.listLabels(app.db, repository.id).map(summariseLabel) }),
});

const Colour = v.pipe(
  v.string(),
  v.regex(/^#?[0-9a-f]{6}$/i, "must be six hex digits, such as d9485f"),
  v.transform((colour) => colour.slice(-6).toLowerCase()),
);

export const saveLabel = repositoryOperation({
  route: "POST /api/repos/labels",
  summary: "Create a label, or change or rename the one with this name",
  ability: "repository:see",
  requires: issueOrPull("manage"),
  audit: "label.saved",
  input: v.object({
    name: LabelName,
    new_name: omittable(LabelName),
    colour: omittable(Colour),
    description: v.optional(v.pipe(v.string(), v.maxLength(100))),
  }),
  output: v.object({ label: LabelSummary }),
  commit: (context, { name, new_name: newName, ...details }) => {
    requirePart(context, { kind: "pull" }, "manage");
    return { label: summariseLabel(putLabel(context, { ...details, name, newName })) };
  },
});

export const deleteLabel = repositoryOperation({
  route: "POST /api/repos/labels/delete",
  summary: "Delete a label, from every issue and pull request too",
  ability: "repository:see",
  requires: issueOrPull("manage"),
  audit: "label.deleted",
  input: v.object({ name: Name }),
  output: Nothing,
  commit: (context, { name }) => {
    requirePart(context, { kind: "pull" }, "manage");
    removeLabel(context, name);
    return {};
  },
});
